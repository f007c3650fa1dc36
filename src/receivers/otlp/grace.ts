/** How long requests under way may take to finish once the receiver stops, in milliseconds. */
export const GRACE_PERIOD = 2000;
