// A JupyterLab extension that imports nothing, so it needs no build. The course works without it.
// Browsers cache this file: after a change, raise `v` in package.json.
(() => {
  const CPP = "text/x-c++src";
  // An exercise does not name its language, but every HIP answer holds one of these.
  const HIP = /^\s*%%(hip\b|exercise\b[^]*(#include\s*[<"]|extern "C"|__global__))/;

  function colour(cell, notebook) {
    if (cell?.type !== "code") return;
    const update = () => {
      if (HIP.test(cell.sharedModel.getSource())) cell.mimeType = CPP;
      else if (cell.mimeType === CPP && notebook.codeMimetype !== CPP) cell.mimeType = notebook.codeMimetype;
    };
    cell.contentChanged.connect(update);
    // The notebook sets every cell back when its kernel starts. Answer after all listeners have heard that.
    cell.mimeTypeChanged.connect(() => queueMicrotask(update));
    update();
  }

  function createNew(panel, context) {
    context.ready.then(() => {
      const { cells } = context.model;
      panel.toggleClass("gpulab", Boolean(context.model.getMetadata("gpulab")));
      for (const cell of cells) colour(cell, panel.content);
      cells.changed.connect((_, change) => change.newValues.forEach(cell => colour(cell, panel.content)));
    });
  }

  function activate(app) {
    app.docRegistry.addWidgetExtension("Notebook", { createNew });
    const style = document.head.appendChild(document.createElement("style"));
    style.textContent = ".gpulab .jp-RenderedText pre { word-break: normal; overflow-wrap: anywhere; }";
  }

  // What JupyterLab's loader asks of a prebuilt extension: webpack's container interface.
  const plugin = { id: "gpulab:cells", autoStart: true, activate };
  (window._JUPYTERLAB ??= {}).gpulab = { init() {}, get: async () => () => ({ __esModule: true, default: plugin }) };
})();
