import { signal } from "@preact/signals";
import type { Job } from "../net/api";
import { get, post } from "../net/server";
import { warn } from "./notices";

const ASK_EVERY_MS = 300;

/** Long work on the server, one piece at a time. It is followed whatever the desk is showing. */
export class Errand {
  /** From 0 to 1 while it runs. */
  readonly progress = signal<number>();

  /** Gives the job once it is done. A failure is told to the user. */
  async run(path: string, body?: object): Promise<Job | undefined> {
    this.progress.value = 0;
    const job = await this.follow(path, body).catch(warn);
    this.progress.value = undefined;
    return job;
  }

  private async follow(path: string, body?: object): Promise<Job> {
    const { job: id } = await post<{ job: string }>(path, body);
    while (true) {
      const job = await get<Job>(`/api/jobs/${id}`);
      if (job.state === "failed") throw new Error(job.error);
      if (job.state === "done") return job;
      this.progress.value = job.progress;
      await new Promise((resolve) => setTimeout(resolve, ASK_EVERY_MS));
    }
  }
}
