import { Menu } from "@base-ui/react/menu";
import { ChevronDown, Ellipsis } from "lucide-react";
import type { ComponentProps, ReactNode } from "react";
import { Button } from "./Button";

type Props = { label: ReactNode; variant?: "plain" | "link"; children: ReactNode };

export function Dropdown({ label, variant, children }: Props) {
  return (
    <Menu.Root modal={false}>
      <Menu.Trigger render={<Button variant={variant} />}>
        {label}
        <ChevronDown size={12} />
      </Menu.Trigger>
      <Popup align="start">{children}</Popup>
    </Menu.Root>
  );
}

export function IconDropdown({ label, children }: { label: string; children: ReactNode }) {
  return (
    <Menu.Root modal={false}>
      <Menu.Trigger aria-label={label} render={<Button variant="quiet" className="more" />}>
        <Ellipsis size={15} />
      </Menu.Trigger>
      <Popup align="end">{children}</Popup>
    </Menu.Root>
  );
}

function Popup({ align, children }: { align: "start" | "end"; children: ReactNode }) {
  return (
    <Menu.Portal>
      <Menu.Positioner className="menu-anchor" align={align} sideOffset={4}>
        <Menu.Popup className="menu">{children}</Menu.Popup>
      </Menu.Positioner>
    </Menu.Portal>
  );
}

type ItemProps = { help?: string; onClick: () => void; children: ReactNode };

export function DropdownItem({ help, onClick, children }: ItemProps) {
  const button = <Button variant="quiet" className={help && "explained"} />;
  return (
    <Menu.Item nativeButton render={button} onClick={onClick}>
      {children}
      {help && <small className="dim">{help}</small>}
    </Menu.Item>
  );
}

export function Select(props: ComponentProps<"select">) {
  return (
    <span className="select">
      <select {...props} />
      <ChevronDown size={12} />
    </span>
  );
}
