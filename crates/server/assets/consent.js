// Starts the page that asks whether to let an OAuth client in.

import { guardTaps } from "./deliberate.js";
import { sendForms } from "./forms.js";

sendForms((_form, answer) => {
  if ("redirect" in answer) location.replace(String(answer.redirect));
});
// Another site opens this page, and could have it appear under the second half of a double click.
guardTaps();
