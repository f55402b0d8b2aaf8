// The raw facts from which the server judges rage, dead and error clicks, attention and rests.
import assert from "node:assert/strict";
import { test } from "node:test";
import { launchChromium } from "../support/index.ts";
import { box, rows, tall, visitor } from "./visit.ts";

const visit = visitor(launchChromium);
const AT = box(0, 0);

test("each way of answering a click is timed, and no answer is -1", async (t) => {
  const cases: [markup: string, react: number][] = [
    [`<div ${AT} onclick="this.className='on'"></div>`, 0],
    [`<div ${AT} onpointerdown="this.append('menu')"></div>`, 0],
    [`<div ${AT} onclick="event.stopPropagation();setTimeout(() => this.append('late'), 700)"></div>`, 700],
    [`<div ${AT} onclick="this.nextSibling.focus()"></div><input ${box(0, 100)}>`, 0],
    [
      `<div ${AT} onclick="this.nextSibling.shadowRoot.append('x')"></div><p><template shadowrootmode="open"></template></p>`,
      0,
    ],
    [`<input type="checkbox" ${AT}>`, 0],
    [`<canvas ${AT}></canvas>`, 0],
    [`<div ${AT}></div>`, -1],
    [`<button ${AT} onclick="setTimeout(() => this.append('too late'), 1500)"></button>`, -1],
    [`<a href="javascript:void 0" ${AT}></a>`, -1],
  ];
  const markup = cases.map(([content], index) => `<section ${box(index * 120, 0, 100, 200)}>${content}</section>`);
  const { page, clicks } = await visit(t, `${markup.join("")}<style>section > * { width: 100px !important }</style>`);
  for (const index of cases.keys()) {
    await clicks();
    await page.mouse.click(index * 120 + 50, 20);
  }
  assert.deepEqual(
    (await clicks()).map(({ react }, index) => [cases[index][0], react]),
    cases,
  );
});

test("a ticker does not answer for a dead element, nor does the next click's answer", async (t) => {
  const { page, pass, clicks } = await visit(
    t,
    `<p ${AT}></p><button ${box(0, 100)} onclick="output.textContent++"></button><output id="output" ${box(0, 200)}></output>
     <script>setInterval(() => output.textContent++, 100)</script>`,
  );
  await pass(2050);
  await page.mouse.click(10, 10);
  await pass(300);
  await page.mouse.click(10, 110);
  assert.deepEqual(rows(await clicks(), "el", "react"), [
    ["p", -1],
    ["button", 0],
  ]);
});

test("selecting text and entering a field are marked, but pounding on words is not", async (t) => {
  const { page, clicks } = await visit(
    t,
    `<p ${AT}>Words to select</p><p ${box(0, 100)}>Words to select</p><p ${box(0, 200)}>Words to pound on</p>
     <p ${box(0, 300)}><span style="cursor:pointer">Looks like a link</span></p><textarea ${box(0, 400)}></textarea>`,
  );
  await page.mouse.move(2, 110);
  await page.mouse.down();
  await page.mouse.move(80, 110);
  await page.mouse.up();
  await page.mouse.click(20, 10, { clickCount: 3 });
  await page.mouse.click(20, 210, { clickCount: 5 });
  await page.mouse.click(20, 310, { clickCount: 3 });
  await page.mouse.click(20, 410);
  assert.equal((await clicks()).map(({ text }) => text).join(""), ["1", "111", "00000", "000", "1"].join(""));
});

test("an answered click goes out early, and unanswered ones under a second apart travel together", async (t) => {
  const { page, pass } = await visit(t, `<button ${AT} onclick="this.append('x')"></button><p ${box(0, 100)}></p>`);
  await pass(1000);
  await page.mouse.click(10, 10);
  assert.equal((await pass(410))[1].clicks.length, 1);
  for (let press = 0; press < 4; press++) {
    await page.mouse.click(10, 110);
    assert.equal((await pass(990)).length, 2);
  }
  assert.deepEqual(rows((await pass(100))[2].clicks, "again", "first", "react"), [
    [0, 1, -1],
    [1, 0, -1],
    [2, 0, -1],
    [3, 0, -1],
  ]);
});

test("a script error goes with the click before it, even one that has been sent", async (t) => {
  const { page, pass, clicks } = await visit(
    t,
    `<button ${AT} onclick="missing()"></button><button ${box(0, 100)} onclick="this.append('wait')"></button>`,
  );
  const reject = () =>
    page.evaluate(`new Promise((resolve) => {
      addEventListener("unhandledrejection", () => resolve());
      document.head.appendChild(document.createElement("script")).text = "Promise.reject(new Error('secret'))";
    })`);
  await page.mouse.click(10, 10);
  await clicks();
  await page.mouse.click(10, 110);
  await pass(600);
  await reject();
  await clicks();
  await page.mouse.click(10, 110);
  await pass(1100);
  await reject();
  assert.deepEqual(rows(await clicks(), "el", "error", "late"), [
    ["button", 0, undefined],
    ["button:2", undefined, undefined],
    ["button:2", 600, 1],
    ["button:2", undefined, undefined],
  ]);
});

test("attention goes to what is in view, and stops when the visitor does", async (t) => {
  const { pass, scroll } = await visit(t, tall(5000));
  await pass(4000);
  await scroll(2000);
  const spent = new Map<string, number>();
  for (const [top, bottom, milliseconds] of (await pass(100_000)).flatMap((beacon) => beacon.attention)) {
    spent.set(`${top}-${bottom}`, (spent.get(`${top}-${bottom}`) ?? 0) + milliseconds);
  }
  assert.deepEqual(
    [...spent],
    [
      ["0-800", 4000],
      ["2000-2800", 26_000],
    ],
  );
});

test("the pointer's rests are kept, and its way between them is not", async (t) => {
  const { page, pass } = await visit(t, `<h1 ${box(100, 100)}></h1>`);
  await page.mouse.move(600, 600);
  await pass(200);
  await page.mouse.move(200, 110, { steps: 5 });
  const rests = (await pass(25_000)).flatMap((beacon) => beacon.rests);
  assert.deepEqual(rests, [{ x: 200, y: 110, fixed: 0, el: "h1", at: [0.5, 0.25] }]);
});

test("a visit's source is a class, never the referrer", async (t) => {
  const cases = [
    ["https://www.google.co.uk/", "", "search"],
    ["https://search.brave.com/", "", "search"],
    ["https://docs.google.com/", "", "referral"],
    ["https://mail.google.com/", "", "email"],
    ["https://l.facebook.com/", "", "social"],
    ["https://t.co/", "", "social"],
    ["https://notreddit.com/", "", "referral"],
    ["https://www.google.com/", "?gclid=1", "paid"],
    ["", "?utm_medium=Email", "email"],
    ["", "?next=https://www.google.com/", "direct"],
  ];
  const { page, site, views } = await visit(t, "", {
    setUp: "Object.defineProperty(document, 'referrer', { value: decodeURIComponent(location.hash.slice(1)) })",
  });
  for (const [index, [referrer, query, source]] of cases.entries()) {
    await page.goto(`${site}/${query || `?case=${index}`}#${encodeURIComponent(referrer)}`);
    assert.equal((await views())[0].source, source, referrer + query);
  }
});
