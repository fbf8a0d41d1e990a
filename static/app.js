// Small enhancements, each switched on by a data attribute. docs/design-system.md lists them.

const POLL_MILLISECONDS = 2000;
const COPIED_MILLISECONDS = 1500;

async function copy(button) {
  const source = button.closest(".snippet").querySelector("pre");
  const label = button.querySelector("span");
  try {
    await navigator.clipboard.writeText(source.textContent);
    label.textContent = "Copied";
  } catch {
    // Browsers keep the clipboard from pages served over plain HTTP.
    getSelection().selectAllChildren(source);
    label.textContent = "Selected";
  }
  setTimeout(() => (label.textContent = "Copy"), COPIED_MILLISECONDS);
}

function selectTab(tab) {
  for (const other of tab.parentElement.children) {
    other.ariaSelected = other === tab;
    other.tabIndex = other === tab ? 0 : -1;
    document.getElementById(other.getAttribute("aria-controls")).hidden = other !== tab;
  }
  tab.focus();
}

const confirmed = new WeakSet();

function askFirst(form, button) {
  const dialog = document.getElementById("confirm");
  dialog.querySelector("p").textContent = form.dataset.confirm;
  dialog.querySelector("[value=yes]").textContent = button?.innerText.split("\n")[0] || "Confirm";
  dialog.returnValue = "";
  dialog.onclose = () => {
    if (dialog.returnValue !== "yes") return;
    confirmed.add(form);
    form.requestSubmit(button);
  };
  dialog.showModal();
}

// The button is not disabled, because a disabled button's value is left out of the request.
function showBusy(form, button) {
  const label = [...button.childNodes];
  form.ariaBusy = button.ariaBusy = true;
  if (form.dataset.busy) button.textContent = form.dataset.busy;
  const restore = () => {
    form.ariaBusy = button.ariaBusy = null;
    button.replaceChildren(...label);
  };
  addEventListener("pageshow", restore, { once: true });
}

// The element takes the content of the reply's element, for as long as that one asks to be polled too.
async function poll(element) {
  while (element.dataset.poll) {
    await new Promise((resolve) => setTimeout(resolve, POLL_MILLISECONDS));
    if (document.hidden) continue;
    const reply = await fetch(element.dataset.poll).catch(() => null);
    if (!reply || reply.status >= 500) continue;
    if (!reply.ok || reply.redirected) return;
    const fresh = new DOMParser().parseFromString(await reply.text(), "text/html").getElementById(element.id);
    if (!fresh) return;
    if (fresh.innerHTML !== element.innerHTML) element.replaceChildren(...fresh.childNodes);
    element.dataset.poll = fresh.dataset.poll ?? "";
  }
}

document.addEventListener("click", ({ target }) => {
  if (target.closest("[data-copy]")) copy(target.closest("[data-copy]"));
  if (target.role === "tab") selectTab(target);
});

document.addEventListener("keydown", ({ target, key }) => {
  if (target.role !== "tab") return;
  const tabs = [...target.parentElement.children];
  const place = tabs.indexOf(target);
  const next = { ArrowLeft: place - 1, ArrowRight: place + 1, Home: 0, End: -1 }[key];
  if (next !== undefined) selectTab(tabs.at(next % tabs.length));
});

document.addEventListener("submit", (event) => {
  const { target: form, submitter: button } = event;
  if (form.ariaBusy) {
    event.preventDefault();
  } else if (form.dataset.confirm && !confirmed.delete(form)) {
    event.preventDefault();
    askFirst(form, button);
  } else if (button && (form.method === "post" || "busy" in form.dataset)) {
    showBusy(form, button);
  }
});

document.querySelectorAll("[data-poll]").forEach(poll);
document.querySelector("[aria-invalid=true]")?.focus();

const section = document.querySelector(".nav-sections [aria-current]");
const centre = () => (section.parentElement.scrollLeft = section.offsetLeft - (innerWidth - section.offsetWidth) / 2);
if (section) new ResizeObserver(centre).observe(section.parentElement);

// A page that shows a secret answers a POST. Reloading it would otherwise make a second key or invitation.
const shownOnce = document.querySelector("[data-shown-once]");
if (shownOnce) history.replaceState(null, "", shownOnce.dataset.shownOnce);
