import { TextWithCode } from "../components/Banner";
import { LevelIcon } from "../components/State";
import type { HostCheck } from "../shell";
import "./health.css";

export function Checks({ checks }: { checks: HostCheck[] }) {
  return (
    <ul className="boxed">
      {checks.map(({ name, level, detail }) => (
        <li key={name + detail} className="row top">
          <LevelIcon level={level} />
          <span className="health-name">{name}</span>
          <span className="dim grow prose">
            <TextWithCode text={detail} />
          </span>
        </li>
      ))}
    </ul>
  );
}
