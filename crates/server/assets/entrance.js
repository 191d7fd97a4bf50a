// Starts the claim and sign-in pages.

import { sendForms } from "./forms.js";

sendForms();

const [password, again] = [document.getElementById("password"), document.getElementById("again")];
if (password instanceof HTMLInputElement && again instanceof HTMLInputElement) {
  document.addEventListener("input", () => {
    again.setCustomValidity(again.value === password.value ? "" : "The two passwords differ.");
  });
}

// A link from another site arrives without the cookie, so an owner who is signed in can land here.
fetch("/", { method: "HEAD", redirect: "manual" }).then(
  (response) => response.ok && location.replace("/"),
  () => {},
);
