let stepCount = 0;
step.onclick = () => {
  counter.textContent = ++stepCount % 3;
  reportEvent("step");
};
deleteButton.onclick = () => reportEvent("delete");
