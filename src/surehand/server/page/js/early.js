// A blocking script, so that the chosen theme is set before the first paint.
try {
  document.documentElement.dataset.theme = JSON.parse(localStorage.getItem("surehand.theme")) ?? "system";
} catch {
  document.documentElement.dataset.theme = "system";
}
