// The red theme, which spares night vision. Each browser keeps its own choice.

{
  const KEY = "theme";
  const show = () => {
    const isRed = localStorage.getItem(KEY) === "red";
    document.documentElement.dataset.theme = isRed ? "red" : "dark";
    document.querySelector("meta[name=theme-color]")?.setAttribute("content", isRed ? "#000000" : "#0c0f14");
    document.getElementById("theme")?.setAttribute("aria-pressed", `${isRed}`);
  };
  show();
  addEventListener("DOMContentLoaded", show);
  addEventListener("storage", show);
  addEventListener("click", ({ target }) => {
    if (!(target instanceof Element && target.closest("#theme"))) return;
    localStorage.setItem(KEY, localStorage.getItem(KEY) === "red" ? "dark" : "red");
    show();
  });
}
