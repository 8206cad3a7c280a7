"use strict";
// The filter: a machine stays if it has the chosen verdict and every word that was typed.
const search = document.querySelector("#filter input");
const verdict = document.querySelector("#filter select");
const cards = [...document.querySelectorAll("#grid article")];
const texts = cards.map((card) => card.textContent.toLowerCase());

function applyFilter() {
  const words = search.value.normalize("NFKC").toLowerCase().split(/\s+/);
  cards.forEach((card, place) => {
    const hasVerdict = ["", card.dataset.verdict].includes(verdict.value);
    card.hidden = !hasVerdict || !words.every((word) => texts[place].includes(word));
  });
  for (const bar of document.querySelectorAll("#chart li")) {
    bar.hidden = cards[bar.dataset.machine].hidden;
  }
  for (const figure of document.querySelectorAll("#chart figure")) {
    figure.hidden = !figure.querySelector("li:not([hidden])");
  }
  const shown = cards.filter((card) => !card.hidden).length;
  document.querySelector("#filter output").textContent = `${shown} / ${cards.length}`;
}

search.addEventListener("input", applyFilter);
verdict.addEventListener("change", applyFilter);
applyFilter();
