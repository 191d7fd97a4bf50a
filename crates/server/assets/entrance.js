// Starts the claim and sign-in pages.

import { sendForms } from "./forms.js";

sendForms();

// The rig never sees the part of a link after its #, but the browser brings it along.
const form = document.querySelector("form");
const then = `${form?.dataset.then ?? "/"}${location.hash}`;
form?.setAttribute("data-then", then);

const [password, again] = [document.getElementById("password"), document.getElementById("again")];
if (password instanceof HTMLInputElement && again instanceof HTMLInputElement) {
  document.addEventListener("input", () => {
    again.setCustomValidity(again.value === password.value ? "" : "The two passwords differ.");
  });
}

// A link from another site arrives without the cookie, so an owner who is signed in can land here.
fetch("/", { method: "HEAD", redirect: "manual" }).then(
  (response) => response.ok && location.replace(then),
  () => {},
);
