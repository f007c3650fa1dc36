export const digitAt = (digits: string, index: number): number => digits.charCodeAt(index) - 48;

export function weightedSum(digits: string, weights: readonly number[]): number {
  return weights.reduce((sum, weight, index) => sum + weight * digitAt(digits, index), 0);
}

/** The remainder of a number of any length. Letters count as 10 to 35, as in an IBAN. */
export function remainder(characters: string, divisor: number): number {
  let rest = 0;
  for (const character of characters) {
    const value = Number.parseInt(character, 36);
    rest = (rest * (value > 9 ? 100 : 10) + value) % divisor;
  }
  return rest;
}

export function passesLuhn(digits: string): boolean {
  let sum = 0;
  for (let place = 0; place < digits.length; place++) {
    const value = digitAt(digits, digits.length - 1 - place) << (place & 1);
    sum += value > 9 ? value - 9 : value;
  }
  return sum % 10 === 0;
}

/** Verhoeff's check: a product in the dihedral group of order ten, of digits permuted by their place. */
export function passesVerhoeff(digits: string): boolean {
  let product = 0;
  for (let place = 0; place < digits.length; place++) {
    let value = digitAt(digits, digits.length - 1 - place);
    for (let turn = 0; turn < place % 8; turn++) value = digitAt("1576283094", value);
    const rotation = (product < 5 ? product + value : product - value + 10) % 5;
    product = rotation + (product < 5 === value < 5 ? 0 : 5);
  }
  return product === 0;
}
