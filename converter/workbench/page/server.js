/** The server has stopped, as against having refused something. */
export class Unreachable extends Error {}

/** A slow question gave way to something newer. */
export class Dropped extends Error {}

/** Fails with a sentence for the GM. @param {string} address @param {object} body @returns {Promise<any>} */
export async function post(address, body = {}) {
  const sent =
    body instanceof FormData
      ? { body }
      : { body: JSON.stringify(body), headers: { "Content-Type": "application/json" } };
  const response = await fetch(address, { method: "POST", ...sent }).catch(() => null);
  if (!response || response.status === 403) {
    throw new Unreachable("vttgrid has stopped; start it again to go on.");
  }
  if (response.status === 413)
    throw new Error("That is more than 1 GB, which is too much to drop. Drop its maps a few at a time.");
  if (!response.ok) throw new (response.status === 409 ? Dropped : Error)(await response.text());
  return response.json();
}
