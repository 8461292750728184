import { signal } from "@preact/signals";
import { post } from "../net/server";

/** What to show while a file is on its way. */
export const uploadNews = signal("");

export async function upload<Answer>(path: string, file: File): Promise<Answer> {
  uploadNews.value = `Reading ${file.name}…`;
  try {
    return await post<Answer>(`${path}?name=${encodeURIComponent(file.name)}`, file);
  } finally {
    uploadNews.value = "";
  }
}
