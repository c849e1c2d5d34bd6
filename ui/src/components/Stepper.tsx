import { NumberField } from "@base-ui/react/number-field";
import { Minus, Plus } from "lucide-react";
import { useRef, useState } from "react";

type Props = {
  id: string;
  label: string;
  value: number | null;
  min: number;
  max: number;
  disabled?: boolean;
  /** The field shows `value` again once this has finished, so a refused change is undone. */
  onCommit: (value: number) => unknown;
};

export function Stepper({ id, label, value, min, max, disabled, onCommit }: Props) {
  const [typed, setTyped] = useState<{ value: number | null } | null>(null);
  const underWay = useRef(0);
  const commit = async (next: number | null) => {
    if (next !== null && (next !== value || underWay.current > 0)) {
      underWay.current++;
      await onCommit(Math.round(next));
      underWay.current--;
    }
    setTyped((latest) => (latest?.value === next ? null : latest));
  };
  return (
    <NumberField.Root
      id={id}
      className="stepper"
      value={typed ? typed.value : value}
      min={min}
      max={max}
      disabled={disabled}
      format={{ useGrouping: false, maximumFractionDigits: 0 }}
      onValueChange={(next) => setTyped({ value: next })}
      onValueCommitted={commit}
    >
      <NumberField.Decrement className="button-plain" aria-label={`Decrease ${label}`}>
        <Minus size={12} />
      </NumberField.Decrement>
      <NumberField.Input />
      <NumberField.Increment className="button-plain" aria-label={`Increase ${label}`}>
        <Plus size={12} />
      </NumberField.Increment>
    </NumberField.Root>
  );
}
