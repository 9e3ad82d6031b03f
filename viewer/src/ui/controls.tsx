// The parts that panels are made of.

import type { ComponentChildren } from "preact";
import { useState } from "preact/hooks";
import type { Session } from "../app/session.ts";
import { rounded } from "../app/units.ts";

export interface Props {
  session: Session;
}

export function Section({ title, aside, children }: { title: string; aside?: string; children: ComponentChildren }) {
  return (
    <section aria-label={title}>
      <h2>
        {title}
        <small>{aside}</small>
      </h2>
      {children}
    </section>
  );
}

export function Fact({ name, children }: { name: string; children: ComponentChildren }) {
  return (
    <div class="fact">
      <span>{name}</span>
      <output aria-label={name}>{children}</output>
    </div>
  );
}

export function Swatch({ colour, shape = "fill" }: { colour: string; shape?: "fill" | "line" | "dot" }) {
  return <i class={`swatch ${shape}`} style={{ background: colour }} />;
}

export function Check({ name, value, set }: { name: string; value: boolean; set: (value: boolean) => void }) {
  return (
    <label class="check">
      <input type="checkbox" checked={value} onChange={({ currentTarget }) => set(currentTarget.checked)} />
      {name}
    </label>
  );
}

export function Choice<Value>(props: { options: [Value, string][]; value: Value; set: (value: Value) => void }) {
  return (
    <div class="choice">
      {props.options.map(([value, name]) => (
        <button key={name} aria-pressed={value === props.value} onClick={() => props.set(value)}>
          {name}
        </button>
      ))}
    </div>
  );
}

interface NumberProps {
  name: string;
  value: number;
  unit?: string;
  set: (value: number) => void;
}

/** Shows what is being typed, and otherwise the value in force: so one that was refused does not stay. */
export function NumberBox({ name, value, unit, set }: NumberProps) {
  const [draft, setDraft] = useState<string | null>(null);
  return (
    <span class="number">
      <input
        type="number"
        step="any"
        aria-label={name}
        value={draft ?? rounded(value)}
        onInput={({ currentTarget }) => setDraft(currentTarget.value)}
        onChange={({ currentTarget: { valueAsNumber } }) => {
          setDraft(null);
          if (Number.isFinite(valueAsNumber)) set(valueAsNumber);
        }}
      />
      <span>{unit}</span>
    </span>
  );
}

/** The slider offers the usual values, and the box takes any. */
export function Slider({ range: [min, max, step], ...props }: NumberProps & { range: [number, number, number] }) {
  const [draft, setDraft] = useState<number | null>(null);
  const value = draft ?? props.value;
  return (
    <div class="row">
      <span>{props.name}</span>
      <input
        type="range"
        aria-label={`${props.name} slider`}
        {...{ min, max, step, value }}
        onInput={({ currentTarget }) => setDraft(currentTarget.valueAsNumber)}
        onChange={({ currentTarget }) => {
          props.set(currentTarget.valueAsNumber);
          setDraft(null);
        }}
      />
      <NumberBox {...props} value={value} />
    </div>
  );
}

/** For a length that is kept in metres, and shown in the level's unit. */
export function LengthSlider(props: NumberProps & { metres: [number, number]; metresPerUnit: number }) {
  const { metres, metresPerUnit, value, set } = props;
  const step = rounded(0.05 / metresPerUnit, 1);
  const [min, max] = metres.map((end) => rounded(Math.ceil(end / metresPerUnit / step - 1e-6) * step)) as [
    number,
    number,
  ];
  return (
    <Slider {...props} range={[min, max, step]} value={value / metresPerUnit} set={(to) => set(to * metresPerUnit)} />
  );
}
