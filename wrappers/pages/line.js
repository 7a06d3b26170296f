// A socket that answers each request in turn, and connects again when it has to.

// Addresses are relative to this script, so a proxy may add a prefix. The origin leaves out any
// password in the address, which `fetch` would refuse.
export const BASE = location.origin + new URL("..", import.meta.url).pathname;

const DROPPED = { type: "error", data: { message: "The connection was lost. Your game is kept, and the page will reconnect." } };
const [SEAT_TRIES, SEAT_PAUSE_MS] = [8, 250];

export class Line {
  #socket;
  #opening;
  #waiting = [];

  /** Once `rejoin` is set, each new socket joins with it, and its reply goes to `onRejoin`. */
  constructor(path) {
    Object.assign(this, { path, rejoin: null, onRejoin: () => {} });
  }

  async ask(type, data = {}) {
    await (this.#opening ??= this.#open());
    return this.#send(type, data);
  }

  /** A seat is free only once the server has seen its last socket close, which a reload outruns. */
  async join(data, ask = (...request) => this.ask(...request)) {
    for (let tries = 1; ; tries++) {
      try {
        return await ask("join", data);
      } catch (error) {
        if (!error.message.endsWith("seat is taken.") || tries === SEAT_TRIES) throw error;
        await new Promise((resolve) => setTimeout(resolve, SEAT_PAUSE_MS));
      }
    }
  }

  close() {
    this.rejoin = null;
    this.#socket?.close();
  }

  async #open() {
    const socket = (this.#socket = new WebSocket(BASE.replace("http", "ws") + this.path));
    const waiting = (this.#waiting = []);
    socket.onmessage = ({ data }) => waiting.shift()?.(JSON.parse(data));
    await new Promise((resolve) => {
      socket.onopen = resolve;
      socket.onclose = () => {
        if (socket === this.#socket) this.#opening = null;
        resolve();
        waiting.splice(0).forEach((answer) => answer(DROPPED));
      };
    });
    if (!this.rejoin) return;
    try {
      // Not awaited, because drawing the game may ask more of this line.
      this.onRejoin(await this.join(this.rejoin, (...request) => this.#send(...request)));
    } catch (error) {
      socket.close();
      throw error;
    }
  }

  async #send(type, data) {
    const reply = this.#socket.readyState !== WebSocket.OPEN ? DROPPED : await new Promise((answer) => {
      this.#waiting.push(answer);
      this.#socket.send(JSON.stringify({ type, data }));
    });
    if (reply.type === "error") throw new Error(reply.data.message);
    return reply.data;
  }
}
