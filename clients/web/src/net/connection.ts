import { serverUrl } from "./server";
import { type Cast, type Cue, Frame, type Hello, type StageEvent, WIRE_VERSION } from "./wire";

const RETRY_MS = 1000;

export interface Listener {
  hello(hello: Hello): void;
  /** Called after each hello, and whenever an actor or a thing comes or goes. */
  cast(cast: Cast): void;
  /** Not called for an action that gave way to another, which is the normal way to change one's mind. */
  cueFailed(error: string): void;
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
    const url = serverUrl("/ws?acks=1");
    url.protocol = url.protocol.replace("http", "ws");
    this.socket = new WebSocket(url);
    this.socket.binaryType = "arraybuffer";
    this.socket.onmessage = ({ data }: MessageEvent<string | ArrayBuffer>) => {
      if (typeof data === "string") this.receiveEvent(JSON.parse(data));
      else this.receiveFrame(data);
    };
    this.socket.onclose = () => {
      this.frame = undefined;
      this.listener.disconnected("Disconnected from the server. Trying again…");
      setTimeout(() => this.open(), RETRY_MS);
    };
  }

  /** Cues are dropped while disconnected, since they would come as a surprise later. */
  send(cue: Cue): void {
    this.sendText(JSON.stringify(cue));
  }

  private sendText(text: string): void {
    if (this.socket?.readyState === WebSocket.OPEN) this.socket.send(text);
  }

  private receiveFrame(buffer: ArrayBuffer): void {
    this.sendText("ack");
    if (this.hello) this.frame = new Frame(buffer, this.hello);
  }

  private receiveEvent(event: StageEvent): void {
    if (event.event === "hello") this.receiveHello(event);
    else if (event.event === "cast") this.receiveCast(event);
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
