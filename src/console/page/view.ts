import type { Overview } from "../api.js";

/** One tab of the page. It lives until another tab is chosen. */
export interface View {
  readonly element: HTMLElement;
  /** Called every second, and when the address changes. `subject` follows the tab's name in the address. */
  refresh(overview: Overview, subject: string): void | Promise<void>;
  onKey?(event: KeyboardEvent): void;
}
