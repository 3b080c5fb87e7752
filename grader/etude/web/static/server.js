// Asking the server, and saying so when that fails.
const token = document.querySelector('meta[name="csrf-token"]').content;
const ADVICE = "person" in document.body.dataset ? "stay on this page" : "run “etude practice” again";
const UNREACHABLE = `etude is not answering. What you type is kept in this browser: ${ADVICE}.`;

// Resolves to the reply. A failure has a `status`, unless the server could not be reached.
export async function ask(url, fields, options = {}) {
  const post = fields && { method: "POST", body: new URLSearchParams(fields) };
  const headers = { Accept: "application/json", "X-CSRFToken": token };
  const reply = await fetch(url, { headers, ...post, ...options }).catch(() => {
    throw new Error(UNREACHABLE);
  });
  if (reply.ok) return reply.json();
  if (reply.status === 502 || reply.status === 504) throw new Error(UNREACHABLE); // from a proxy
  throw Object.assign(new Error((await reply.text()).replaceAll("`", "")), { status: reply.status });
}

export function report(error) {
  const trouble = document.querySelector("#trouble");
  const message = error?.message ?? "";
  if (trouble.textContent !== message) trouble.textContent = message;
}
