// Conveniences only. Every form works without this file.

const RETRY_MILLISECONDS = 2000;
const on = (name, listener) => document.addEventListener(name, listener);

for (const time of document.querySelectorAll("time")) {
  const style = { dateStyle: "medium", timeStyle: "short" };
  time.textContent = new Date(time.dateTime).toLocaleString(undefined, style);
}

// The server would refuse a body that is too large before reading it, and lose what was typed.
function checkFiles(input) {
  const files = [...input.form.querySelectorAll("[type=file]")].flatMap((each) => [...each.files]);
  const most = Number(input.dataset.mostBytes);
  const tooLarge = files.reduce((sum, file) => sum + file.size, 0) > most;
  const problem = `The files pass this server's limit of ${most.toLocaleString()} bytes.`;
  const names = input.files.length > 1 ? [...input.files].map((file) => file.name).join(", ") : "";
  for (const each of input.form.querySelectorAll("[type=file]")) each.setCustomValidity("");
  input.setCustomValidity(tooLarge ? problem : "");
  input.nextElementSibling.textContent = tooLarge ? problem : names;
}

for (const zone of document.querySelectorAll(".drop")) {
  const input = zone.querySelector("input");
  input.addEventListener("change", () => checkFiles(input));
  zone.addEventListener("dragleave", () => zone.classList.remove("over"));
  zone.addEventListener("dragover", (event) => {
    event.preventDefault();
    zone.classList.add("over");
  });
  zone.addEventListener("drop", (event) => {
    event.preventDefault();
    zone.classList.remove("over");
    const dropped = [...event.dataTransfer.files];
    const chosen = new DataTransfer();
    const files = input.multiple ? [...input.files, ...dropped] : dropped.slice(0, 1);
    for (const file of files) chosen.items.add(file);
    input.files = chosen.files;
    checkFiles(input);
  });
}

// A second click would start, and pay for, a second run.
on("submit", (event) => {
  if (event.target.ariaBusy) event.preventDefault();
  event.target.ariaBusy = "true";
  setTimeout(() => (event.target.ariaBusy = null), 10_000);
});
addEventListener("pageshow", () => {
  for (const form of document.forms) form.ariaBusy = null;
});

on("keydown", (event) => {
  if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) {
    const form = event.target.form;
    form?.requestSubmit(form.querySelector("button"));
  }
});

function showOffline(offline) {
  document.getElementById("offline").hidden = !offline;
}

// hx-sse reconnects a stream that broke, but not one that never opened.
function connectLater() {
  showOffline(true);
  setTimeout(() => htmx.trigger("#live", "retry"), RETRY_MILLISECONDS);
}

function onRefusal(status, otherwise) {
  if (status === 401) location.reload(); // The session has ended: this leads to the sign-in page.
  else otherwise();
}

// A reader who has scrolled to the end stays there as text arrives.
let following = false;
on("htmx:sse:before:message", () => {
  following = scrollY > 0 && scrollY + innerHeight > document.body.scrollHeight - 40;
});
on("htmx:sse:after:message", () => {
  if (following && document.getElementById("drafts")) scrollTo(0, document.body.scrollHeight);
  clearNewsOnceSeen();
});

function clearNewsOnceSeen() {
  const link = document.querySelector("#news a");
  if (!link) return;
  new IntersectionObserver((seen, observer) => {
    if (!seen.some((each) => each.isIntersecting)) return;
    link.remove();
    observer.disconnect();
  }).observe(document.querySelector(link.hash));
}

on("htmx:sse:after:connection", () => showOffline(false));
on("htmx:sse:error", (event) => onRefusal(event.detail.status, () => showOffline(true)));
on("htmx:response:error", (event) => onRefusal(event.detail.ctx.response.status, connectLater));
on("htmx:error", connectLater);
