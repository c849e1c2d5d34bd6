import type { ComponentProps } from "react";

type Props = ComponentProps<"button"> & { look?: "plain" | "lead" | "link" | "quiet" };

export function Button({ look = "plain", className = "", ...rest }: Props) {
  return <button type="button" className={`button-${look} ${className}`} {...rest} />;
}
