// @vitest-environment happy-dom

import { QueryClientProvider } from "@tanstack/react-query";
import { renderToStaticMarkup } from "react-dom/server";
import { expect, test } from "vitest";
import { queryClient } from "../engine/queries";
import { Markdown } from "./Markdown";

function rendered(text: string) {
  const element = document.createElement("div");
  element.innerHTML = renderToStaticMarkup(
    <QueryClientProvider client={queryClient}>
      <Markdown text={text} />
    </QueryClientProvider>,
  );
  return element;
}

test("HTML shows as the text that it is", () => {
  const element = rendered("Use <button>Go</button> and **Vec<T>**");
  expect(element.querySelector("button")).toBeNull();
  expect(element.textContent).toBe("Use <button>Go</button> and Vec<T>");
  expect(element.querySelector("strong")?.textContent).toBe("Vec<T>");
});

test("an image is named and not fetched", () => {
  const element = rendered("![chart](https://example.com/chart.png)");
  expect(element.querySelector("img, link")).toBeNull();
  expect(element.textContent).toBe("[image: chart]");
});

test("only a web address becomes a link", () => {
  const element = rendered("[a](https://example.com/) [b](src/lib.rs) [c](file:///notes.txt)");
  expect([...element.querySelectorAll("a")].map((link) => link.textContent)).toEqual(["a"]);
});

test("a script link and a terminal escape leave only their words", () => {
  const element = rendered("[go](javascript:alert(1)) \x1b]0;title\x07\x1b[31mred");
  expect([element.querySelector("a"), element.textContent]).toEqual([null, "go red"]);
});
