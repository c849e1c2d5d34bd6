import { Menu } from "@base-ui/react/menu";
import { ChevronDown } from "lucide-react";
import type { ComponentProps, ReactNode } from "react";
import { Button } from "./Button";

type Props = { label: ReactNode; look?: "plain" | "link"; children: ReactNode };

export function Dropdown({ label, look, children }: Props) {
  return (
    <Menu.Root modal={false}>
      <Menu.Trigger render={<Button look={look} />}>
        {label}
        <ChevronDown size={12} />
      </Menu.Trigger>
      <Menu.Portal>
        <Menu.Positioner className="menu-anchor" align="start" sideOffset={4}>
          <Menu.Popup className="menu">{children}</Menu.Popup>
        </Menu.Positioner>
      </Menu.Portal>
    </Menu.Root>
  );
}

export function DropdownItem({ onClick, children }: { onClick: () => void; children: ReactNode }) {
  return (
    <Menu.Item nativeButton render={<Button look="quiet" />} onClick={onClick}>
      {children}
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
