// A JupyterLab extension that imports nothing, so it needs no build. The course works without it.
// Browsers cache this file: after a change, raise `v` in package.json.
(() => {
  const CPP = "text/x-c++src";
  // These cells do not name their language, but every HIP kernel holds one of the three.
  const HIP = /^\s*%%(hip\b|(exercise|check)\b[^]*(#include\s*[<"]|extern "C"|__global__))/;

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

  const WIDGET = "application/vnd.jupyter.widget-view+json";
  const outputsOf = cell => Array.from({ length: cell.outputs?.length ?? 0 }, (_, index) => cell.outputs.get(index));

  // A widget lives in its kernel. Once that has gone, show the still version that the course stores beside it.
  async function retireWidgets(panel) {
    await panel.sessionContext.ready;
    const outputs = [...panel.model.cells].flatMap(outputsOf).filter(output => WIDGET in output.data);
    if (!outputs.length) return;
    const reply = await panel.sessionContext.session?.kernel?.requestCommInfo({ target_name: "jupyter.widget" });
    for (const output of outputs) {
      const { [WIDGET]: widget, ...still } = output.data;
      if (widget && !reply?.content.comms?.[widget.model_id]) output.setData({ data: still });
    }
  }

  const UNKNOWN = /^(NameError|UsageError: (Cell|Line) magic|ModuleNotFoundError: No module named 'gpulab')/;
  const RUN_THE_FIRST =
    'This notebook is not using the kernel "GPU Lab". Run its first code cell, which begins with "import runpy", ' +
    "and then this cell again.";
  const RUN_THE_FIRST_ZH = "这个 notebook 没有使用名为“GPU Lab”的 Jupyter 内核。请先运行含有“import runpy”的第一个代码单元格，再重新运行本单元格。";

  // The course's own kernel has the magics, and runs the cells that another depends on. Any other needs telling.
  function explainFailure(cell, panel) {
    const kernel = panel.sessionContext.session?.kernel;
    const last = outputsOf(cell).at(-1)?.toJSON();
    if (last && kernel?.name !== "gpulab" && UNKNOWN.test(`${last.ename ?? last.text}: ${last.evalue}`)) {
      const text = panel.context.path.includes(".zh-CN.") ? RUN_THE_FIRST_ZH : RUN_THE_FIRST;
      cell.outputs.add({ output_type: "display_data", data: { "text/plain": text }, metadata: {} });
    }
  }

  function follow(panel) {
    const { sessionContext, model } = panel;
    const retire = () => retireWidgets(panel).catch(() => {}); // a kernel that ends meanwhile brings another call
    sessionContext.kernelChanged.connect(retire);
    sessionContext.connectionStatusChanged.connect((_, status) => status === "connected" && retire());
    retire();
    sessionContext.iopubMessage.connect((_, { content, parent_header: request }) => {
      if (content.execution_state !== "idle" || request.msg_type !== "execute_request") return;
      setTimeout(() => [...model.cells].forEach(cell => explainFailure(cell, panel)), 100);
    });
  }

  const DEBUGGER = "application/vnd.gpulab.debugger.v1+json";
  const DEBUGGERS_CODE = new URL("debugger/debugger.js", document.currentScript.src).href;

  // JupyterLab runs no script of a notebook that it has not signed. So the recording alone is taken from the output,
  // and is shown by our own copy of the debugger, which treats all of it as data.
  function showRecordings(panel) {
    let Widget = panel.constructor;
    while (Object.getPrototypeOf(Widget).prototype) Widget = Object.getPrototypeOf(Widget);
    class Renderer extends Widget {
      async renderModel(model) {
        await import(DEBUGGERS_CODE);
        const element = document.createElement("gpulab-debugger");
        element.dataset.recording = String(model.data["text/html"]).match(/data-recording="([^"]*)"/)?.[1];
        this.node.replaceChildren(element);
      }
    }
    panel.content.rendermime.addFactory({ safe: true, mimeTypes: [DEBUGGER], createRenderer: () => new Renderer() }, 0);
  }

  function createNew(panel, context) {
    showRecordings(panel);
    context.ready.then(() => {
      const { cells } = context.model;
      panel.toggleClass("gpulab", Boolean(context.model.getMetadata("gpulab")));
      if (panel.hasClass("gpulab")) follow(panel);
      for (const cell of cells) colour(cell, panel.content);
      cells.changed.connect((_, change) => change.newValues.forEach(cell => colour(cell, panel.content)));
    });
  }

  function activate(app) {
    app.docRegistry.addWidgetExtension("Notebook", { createNew });
    const style = document.head.appendChild(document.createElement("style"));
    // Sentences wrap between words. A listing keeps its lines, and scrolls sideways if the window is narrow.
    style.textContent = `.gpulab .jp-RenderedText pre { word-break: normal; overflow-wrap: anywhere; }
      .gpulab .jp-RenderedMarkdown pre { margin-inline: 0; overflow-x: auto; }
      .gpulab .jp-RenderedMarkdown pre code { white-space: pre; }
      /* A table's columns line up only if a Chinese character is as wide as two letters. */
      @font-face { font-family: "Two Cells"; unicode-range: U+2E80-9FFF, U+FF00-FFEF; size-adjust: 120%;
        src: local("Noto Sans CJK SC"), local("PingFang SC"); }
      @font-face { font-family: "Two Consolas Cells"; unicode-range: U+2E80-9FFF, U+FF00-FFEF; size-adjust: 110%;
        src: local("Microsoft YaHei"); }
      .gpulab .jp-RenderedText pre { font-family: "Two Cells", "Two Consolas Cells", var(--jp-code-font-family); }`;
  }

  // What JupyterLab's loader asks of a prebuilt extension: webpack's container interface.
  const plugin = { id: "gpulab:cells", autoStart: true, activate };
  (window._JUPYTERLAB ??= {}).gpulab = { init() {}, get: async () => () => ({ __esModule: true, default: plugin }) };
})();
