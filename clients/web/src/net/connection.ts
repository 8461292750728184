import { serverUrl } from "./server";
import {
  type Cast,
  type Cue,
  Frame,
  type Hello,
  type Report,
  readPiece,
  type SoundNews,
  type StageEvent,
  WIRE_VERSION,
} from "./wire";

const RETRY_MS = 1000;

export interface Listener {
  hello(hello: Hello): void;
  /** Called after each hello, and whenever an actor or a thing comes or goes. */
  cast(cast: Cast): void;
  /** Not called for an action that gave way to another, which is the normal way to change one's mind. */
  cueFailed(error: string): void;
  /** Called for every frame, of which a slow page draws few. */
  frame(frame: Frame): void;
  sound(news: SoundNews): void;
  report(report: Report): void;
  /** The reason is a sentence for the user. */
  disconnected(reason: string): void;
}

/** The socket to the stage. It reconnects by itself, and keeps only the newest frame. */
export class Connection {
  /** Always of the latest cast. */
  frame: Frame | undefined;
  private socket: WebSocket | undefined;
  private hello: Hello | undefined;

  constructor(private readonly listener: Listener) {}

  open(): void {
    const url = serverUrl("/ws?acks=1&audio=1");
    url.protocol = url.protocol.replace("http", "ws");
    this.socket = new WebSocket(url);
    this.socket.binaryType = "arraybuffer";
    this.socket.onmessage = ({ data }: MessageEvent<string | ArrayBuffer>) => {
      if (typeof data === "string") this.receiveEvent(JSON.parse(data));
      else this.receiveBinary(data);
    };
    this.socket.onclose = () => {
      this.frame = undefined;
      this.listener.disconnected("Disconnected from the server. Trying again…");
      setTimeout(() => this.open(), RETRY_MS);
    };
  }

  /** Cues are dropped while disconnected, since they would come as a surprise later. */
  send(cues: Cue | Cue[]): void {
    this.sendText(JSON.stringify(cues));
  }

  private sendText(text: string): void {
    if (this.socket?.readyState === WebSocket.OPEN) this.socket.send(text);
  }

  private receiveBinary(buffer: ArrayBuffer): void {
    if (!this.hello) return;
    const piece = readPiece(buffer);
    if (piece) {
      this.listener.sound(piece);
      return;
    }
    this.sendText("ack");
    this.frame = new Frame(buffer, this.hello);
    this.listener.frame(this.frame);
  }

  private receiveEvent(event: StageEvent): void {
    if (event.event === "hello") this.receiveHello(event);
    else if (event.event === "cast") this.receiveCast(event);
    else if (event.event === "audio.clip" || event.event === "audio.silenced") this.listener.sound(event);
    else if (event.event === "speech.started" || event.event === "speech.finished")
      this.listener.report(event);
    else if (event.event === "cue.failed" && event.reason !== "interrupted")
      this.listener.cueFailed(event.error);
  }

  private receiveHello(hello: Hello): void {
    this.hello = hello.wire === WIRE_VERSION ? hello : undefined;
    if (!this.hello) {
      this.listener.disconnected("The server is a different version from this page. Reload the page.");
      return;
    }
    this.listener.hello(hello);
    this.receiveCast(hello);
  }

  private receiveCast(cast: Cast): void {
    this.frame = undefined;
    if (this.hello) this.listener.cast(cast);
  }
}
