// The model's page: each template plays beside its path through the principal components.

import { pageData } from "review/dom.js";
import { boxAround } from "review/motion.js";
import { Player } from "review/player.js";
import { dot, line, Stage } from "review/stage.js";

const SIDE = 1.5; // A stage is made for a person, so the paths are scaled to about that many metres.
const { templates, isShared } = pageData();

function addTrajectory(player, own) {
  const paths = isShared ? templates.map(({ path }) => path) : [own];
  const { low, high } = boxAround(paths.map((path) => path.flat()), 3);
  const scale = SIDE / (Math.max(...high.map((value, d) => value - low[d])) || 1);
  const corner = high.map((value, d) => Math.max((value - low[d]) * scale, 0.3));
  const stage = new Stage(player.stages, "Principal components");
  stage.setScene({ dims: 3 });
  stage.emptyText = "";
  stage.angle = { yaw: 0.6, pitch: 0.35 };
  stage.overlay = (context, place) => {
    const at = (point) => place(point.map((value, d) => (value - low[d]) * scale));
    const trace = (path, ink, width) => path.forEach((point, i) => i && line(context, at(path[i - 1]), at(point), ink, width));
    corner.forEach((length, axis) => {
      const along = (distance) => place([0, 1, 2].map((d) => (d === axis ? distance : 0)));
      line(context, along(0), along(length), "#8894a2", 1);
      context.fillStyle = "#566373";
      context.fillText(`PC${axis + 1}`, ...along(length + 0.08).slice(0, 2));
    });
    for (const path of paths) if (path !== own) trace(path, "#c3cbd5", 1.2);
    trace(own, "#22303f", 2.2);
    const now = Math.round((player.time / (player.motion.end || 1)) * (own.length - 1));
    dot(context, at(own[0]), 3.5, "#fff", "#22303f", 1.5);
    dot(context, at(own[now]), 5, "#d9590f", "#fff", 1.5);
  };
  player.onTime = () => stage.draw([], { box: { low: [-0.15, 0, -0.15], high: corner.map((value) => value + 0.1) } });
}

const cards = [...document.querySelectorAll(".template")];
await Promise.all(
  templates.map(async ({ motion, path }, i) => {
    const player = new Player(cards[i]);
    player.stage.caption.textContent = "Template";
    addTrajectory(player, path);
    await player.load(motion, { loop: true });
    if (matchMedia("(prefers-reduced-motion)").matches) return;
    const playIfSeen = (changes) => (changes.at(-1).isIntersecting ? player.play() : player.pause());
    new IntersectionObserver(playIfSeen).observe(cards[i]);
  }),
);
document.body.dataset.ready = "";
