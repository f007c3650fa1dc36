/** Reads a stream by counts of bytes. */
export class ByteReader {
  /** How many bytes were taken. */
  offset = 0;
  private buffered: Buffer = Buffer.alloc(0);
  private readonly chunks: AsyncIterator<Buffer>;

  constructor(stream: AsyncIterable<Buffer>) {
    this.chunks = stream[Symbol.asyncIterator]();
  }

  /** The next `length` bytes, or fewer at the end. */
  async peek(length: number): Promise<Buffer> {
    const pieces = [this.buffered];
    for (let size = this.buffered.length; size < length; ) {
      const { done, value } = await this.chunks.next();
      if (done) break;
      pieces.push(value);
      size += value.length;
    }
    if (pieces.length > 1) this.buffered = Buffer.concat(pieces);
    return this.buffered.subarray(0, length);
  }

  async take(length: number): Promise<Buffer> {
    const bytes = await this.peek(length);
    this.buffered = this.buffered.subarray(bytes.length);
    this.offset += bytes.length;
    return bytes;
  }

  /** All that is left. */
  async *[Symbol.asyncIterator](): AsyncIterator<Buffer> {
    yield await this.take(this.buffered.length);
    for (let next = await this.chunks.next(); !next.done; next = await this.chunks.next()) yield next.value;
  }
}
