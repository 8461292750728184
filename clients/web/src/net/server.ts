/** What the page's own address asks for. */
export const pageQuery = new URLSearchParams(location.search);

/**
 * The address of a path on this page's server, with the access token that the page was opened with.
 * The server's root is the page's folder, which behind a gateway or a proxy is not the site's.
 */
export function serverUrl(path: string, query: Record<string, string> = {}): URL {
  const url = new URL(path.replace(/^\//, "./"), location.href);
  const token = pageQuery.get("token");
  for (const [name, value] of Object.entries(query)) url.searchParams.set(name, value);
  if (token !== null && url.origin === location.origin) url.searchParams.set("token", token);
  return url;
}

/** The server answered, and said no. */
export class Refusal extends Error {}

const UNAUTHORIZED = 401;
const WRONG_TOKEN = "This page does not have the server's token. Open the address that the server printed.";

/** Any error that it throws is a sentence for the user. */
export async function request(path: string, options?: RequestInit): Promise<Response> {
  const response = await fetch(serverUrl(path), options).catch(() => {
    throw new Error("The server did not answer. Check that it is still running.");
  });
  if (response.ok) return response;
  if (response.status === UNAUTHORIZED) throw new Refusal(WRONG_TOKEN);
  const { error } = await response.json().catch(() => ({ error: `The server answered ${response.status}.` }));
  throw new Refusal(error);
}

export async function get<Answer>(path: string): Promise<Answer> {
  return (await request(path)).json();
}

export async function post<Answer>(path: string, body: object = {}): Promise<Answer> {
  const bytes = body instanceof Blob ? body : JSON.stringify(body);
  return (await request(path, { method: "POST", body: bytes })).json();
}
