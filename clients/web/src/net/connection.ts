import { batch, signal } from "@preact/signals";
import { get, Refusal, serverUrl } from "./server";
import {
  type Cast,
  type Cue,
  Frame,
  type Hello,
  readPiece,
  type SoundNews,
  type StageEvent,
  WIRE_VERSION,
} from "./wire";

const RETRY_MS = 1000;
/** Every frame of a larger cast would cost the server and the page more than it showed. */
const CROWD = { fromActors: 300, rate: 30 };

export interface Listener {
  /** Called for every frame, of which a slow page draws few. */
  frame?(frame: Frame): void;
  sound?(news: SoundNews): void;
  event?(event: StageEvent): void;
  /** The socket was lost, or left for another. */
  closed?(lost: boolean): void;
}

/** The socket to the stage or to a take. A lost one goes back to the stage by itself. */
export class Connection {
  /** Nothing while disconnected. */
  readonly hello = signal<Hello>();
  /** The last that was known. */
  readonly cast = signal<Cast>({ actors: [], things: [] });
  /** Why there is no connection, in a sentence. */
  readonly outage = signal("Connecting…");
  /** The newest, and always of the latest cast. */
  frame: Frame | undefined;
  private socket: WebSocket | undefined;
  private isThinned = false;
  private retry: number | undefined;
  private readonly listeners: Listener[] = [];

  listen(listener: Listener): void {
    this.listeners.push(listener);
  }

  /** With a take's name, it opens a replay for this page alone. */
  open(take?: string): void {
    this.close(false);
    this.isThinned = false;
    const url = serverUrl("/ws?acks=1&audio=1&compact=1", take === undefined ? {} : { take });
    url.protocol = url.protocol.replace("http", "ws");
    this.socket = new WebSocket(url);
    this.socket.binaryType = "arraybuffer";
    this.socket.onmessage = ({ data }: MessageEvent<string | ArrayBuffer>) => {
      if (typeof data === "string") this.receiveEvent(JSON.parse(data));
      else this.receiveBinary(data);
    };
    this.socket.onclose = () => void this.recover();
  }

  /** Cues are dropped while disconnected, since they would come as a surprise later. */
  send(cues: Cue | Cue[]): void {
    this.sendText(JSON.stringify(cues));
  }

  private close(lost: boolean): void {
    clearTimeout(this.retry);
    if (!this.socket) return;
    this.socket.onclose = this.socket.onmessage = null;
    this.socket.close();
    this.socket = this.frame = this.hello.value = undefined;
    for (const listener of this.listeners) listener.closed?.(lost);
  }

  private async recover(): Promise<void> {
    this.close(true);
    this.retry = setTimeout(() => this.open(), RETRY_MS);
    // A browser does not say why a socket failed, but a request does: a restarted server may want a new token.
    const error = await get("/api/status").catch((error) => error);
    if (this.hello.value) return;
    this.outage.value = error instanceof Refusal ? error.message : "Lost the server. Trying again…";
  }

  private sendText(text: string): void {
    if (this.socket?.readyState === WebSocket.OPEN) this.socket.send(text);
  }

  private receiveBinary(buffer: ArrayBuffer): void {
    if (!this.hello.value) return;
    const piece = readPiece(buffer);
    if (piece) {
      for (const listener of this.listeners) listener.sound?.(piece);
      return;
    }
    this.sendText("ack");
    this.frame = new Frame(buffer, this.hello.value);
    for (const listener of this.listeners) listener.frame?.(this.frame);
  }

  private receiveEvent(event: StageEvent): void {
    if (event.event === "hello") this.receiveHello(event);
    else if (event.event === "cast") this.receiveCast(event);
    const isSound = event.event === "audio.clip" || event.event === "audio.silenced";
    for (const listener of this.listeners) {
      if (isSound) listener.sound?.(event);
      else listener.event?.(event);
    }
  }

  private receiveHello(hello: Hello): void {
    if (hello.wire !== WIRE_VERSION) {
      this.outage.value = "The server is a different version from this page. Reload the page.";
      return;
    }
    batch(() => {
      this.outage.value = "";
      this.hello.value = hello;
      this.receiveCast(hello);
    });
  }

  private receiveCast(cast: Cast): void {
    this.frame = undefined;
    if (this.hello.value) this.cast.value = cast;
    if (this.isThinned === cast.actors.length > CROWD.fromActors) return;
    this.isThinned = !this.isThinned;
    this.sendText(JSON.stringify({ subscribe: this.isThinned ? { rate: CROWD.rate } : {} }));
  }
}
