/** The address of a path on this page's server, with the access token that the page was opened with. */
export function serverUrl(path: string): URL {
  const url = new URL(path, location.href);
  const token = new URLSearchParams(location.search).get("token");
  if (token !== null && url.origin === location.origin) url.searchParams.set("token", token);
  return url;
}

/** An actor's layer gains by name. Frames do not carry them. */
export async function fetchGains(actorId: string): Promise<Record<string, number>> {
  const response = await fetch(serverUrl(`/api/actors/${encodeURIComponent(actorId)}`));
  if (!response.ok) throw new Error(`the server answered ${response.status}`);
  return (await response.json()).gains;
}
