import type { ComponentProps } from "react";

type Props = ComponentProps<"button"> & { variant?: "plain" | "lead" | "link" | "quiet" };

export function Button({ variant = "plain", className = "", ...rest }: Props) {
  return <button type="button" className={`button-${variant} ${className}`} {...rest} />;
}
