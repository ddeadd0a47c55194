// Controls for a picture whose frames were stored. pictures.py writes the data.
addEventListener("DOMContentLoaded", () => {
  const make = (tag, properties, ...children) => {
    const element = Object.assign(document.createElement(tag), properties);
    element.append(...children);
    return element;
  };

  for (const stepper of document.querySelectorAll(".stepper")) {
    const { controls, first, frames, previous, next } = JSON.parse(stepper.dataset.stepper);
    let setting = first;

    // Of the frames in which this control has this value, the one that moves the fewest others.
    const choose = (control, value) => {
      const moved = (frame) => frame.setting.filter((each, other) => each != setting[other]).length;
      const [frame] = frames.filter((each) => each.setting[control] == value).sort((a, b) => moved(a) - moved(b));
      setting = frame.setting;
      stepper.querySelector("img").src = stepper.querySelector(".picture").href = frame.address;
      rows.forEach((row) => row.update());
    };

    const rows = controls.map(({ name, choices }, control) => {
      const values = [...new Set(frames.map((frame) => frame.setting[control]))].sort((a, b) => a - b);
      const go = (place) => choose(control, values[place]);
      const slider = make("input", { type: "range", max: values.length - 1, ariaLabel: name, oninput: () => go(slider.value) });
      const back = make("button", { ariaLabel: `${previous}: ${name}`, onclick: () => go(slider.valueAsNumber - 1) }, "‹");
      const on = make("button", { ariaLabel: `${next}: ${name}`, onclick: () => go(slider.valueAsNumber + 1) }, "›");
      const shown = make("output");
      const update = () => {
        const place = values.indexOf(setting[control]);
        slider.value = place;
        shown.value = slider.ariaValueText = choices[setting[control]];
        back.disabled = place == 0;
        on.disabled = place == values.length - 1;
      };
      update();
      return { update, element: make("div", { className: "control" }, make("span", {}, name), back, slider, on, shown) };
    });
    stepper.prepend(...rows.map((row) => row.element));
  }
});
