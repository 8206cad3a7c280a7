#include "ui/fleet_page.hpp"

#include <map>

#include "base/language.hpp"
#include "base/lists.hpp"
#include "base/quoting.hpp"
#include "base/resource.hpp"
#include "model/report.hpp"
#include "ui/fleet_view.hpp"
#include "ui/safe_text.hpp"

namespace gpuready::ui {
namespace {

/// Markup. Text becomes that only through `as_html`, so that no name or message can become a tag.
using Html = std::string;
using Attributes = std::vector<std::pair<std::string_view, std::string>>;

Html as_html(std::string_view text) {
  Html html;
  for (const char c : safe_text(text)) {
    if (contains("&<>\"'", {&c, 1})) {
      html.append("&#").append(std::to_string(c)) += ';';
    } else {
      html += c;
    }
  }
  return html;
}

Html as_html(const Message& text) { return as_html(text.str()); }

Html start_tag(std::string_view name, const Attributes& attributes) {
  Html html = Html("<").append(name);
  for (const auto& [key, value] : attributes)
    html.append(" ").append(key).append("=\"").append(as_html(value)) += '"';
  return html + '>';
}

Html element(std::string_view name, const Attributes& attributes, const Html& inside) {
  return start_tag(name, attributes).append(inside).append("</").append(name).append(">\n");
}

Html section_of(const char* id, const Message& title, const Html& inside) {
  return inside.empty()
             ? Html()
             : element("section", {{"id", id}}, element("h2", {}, as_html(title)) + inside);
}

Html filter_html(const FleetSummary& summary) {
  Html choices =
      element("option", {{"value", ""}}, as_html(say("All ({})", summary.machines.size())));
  for (const std::string_view name : names_of(Verdict{})) {
    const Verdict verdict = *named<Verdict>(name);
    choices += element(
        "option", {{"value", std::string(name)}},
        as_html(say("{} ({})", verdict_label(verdict), summary.hosts_with(verdict).size())));
  }
  const std::string hint = say("Filter by name, GPU, driver or cause").str();
  return element(
      "div", {{"id", "filter"}},
      start_tag("input", {{"type", "search"}, {"placeholder", hint}, {"aria-label", hint}}) +
          element("select", {{"aria-label", say("Verdict").str()}}, choices) +
          element("output", {}, ""));
}

Html gpu_html(const GpuSummary& gpu) {
  const auto status = static_cast<std::size_t>(gpu.status);
  const Message outcome = std::array{say("passed"), say("failed"), say("not checked")}.at(status);
  return element(
      "li",
      {{"class", std::string(name_of(gpu.status))},
       {"title", say("GPU {}: {}, {}", gpu.number, gpu.name, outcome).str()}},
      as_html(std::to_string(gpu.number) + std::string(words(" ✓", " ✗", "").at(status))));
}

Html machine_html(const MachineSummary& machine, const std::map<std::string, Message>& titles) {
  Html gpus;
  Strings facts;
  for (const GpuSummary& gpu : machine.gpus) {
    gpus += gpu_html(gpu);
    if (!has(facts, gpu.name)) facts.push_back(gpu.name);
  }
  if (machine.driver) facts.push_back(say("driver {}", *machine.driver).str());
  if (machine.framework)
    facts.push_back(std::string(title_of(*machine.framework)) + ' ' + machine.framework_version);
  Html findings;
  for (const Finding& finding : machine.findings)
    findings +=
        element("li", {}, element("code", {}, as_html(finding.id)) + as_html(finding.message));
  Html inside = element("h3", {}, as_html(machine.host)) +
                element("b", {}, as_html(verdict_label(machine.verdict))) +
                element("ul", {{"class", "gpus"}}, gpus) + element("p", {}, as_html(listed(facts)));
  if (!findings.empty()) {
    const auto title = titles.find(machine.findings.front().id);
    const bool has_cause = machine.verdict != Verdict::gpu && title != titles.end();
    inside += element("details", {},
                      element("summary", {}, as_html(has_cause ? title->second : say("Notes"))) +
                          element("ul", {}, findings));
  }
  return element("article",
                 {{"data-verdict", std::string(name_of(machine.verdict))}, {"title", machine.time}},
                 inside);
}

Html grid_html(const FleetSummary& summary) {
  std::map<std::string, Message> titles;
  for (const CauseGroup& group : summary.groups) titles.emplace(group.id, group.title);
  Html cards;
  for (const MachineSummary& machine : summary.machines) cards += machine_html(machine, titles);
  return element("div", {{"id", "grid"}}, cards);
}

Html groups_html(const FleetSummary& summary) {
  Html html;
  for (const CauseGroup& group : summary.groups) {
    Html inside = element("h3", {}, as_html(group.title)) +
                  element("p", {{"class", "hosts"}}, as_html(listed(group.hosts))) +
                  element("p", {}, as_html(example_of(group))) +
                  element("p", {}, as_html(say("Fix: {}", group.fix.summary)));
    for (const Strings& command : group.fix.commands)
      inside += element(
          "pre", {},
          as_html(command_line(command, group.os == Os::windows ? Shell::cmd : Shell::posix)));
    html += element(
        "div", {{"class", "group"}, {"data-verdict", std::string(name_of(group.verdict))}}, inside);
  }
  return html;
}

Html differences_html(const FleetSummary& summary) {
  Html rows;
  for (const auto& [hosts, message] : difference_rows(summary, true))
    rows += element(
        "tr", {}, element("th", {}, as_html(listed(hosts))) + element("td", {}, as_html(message)));
  return rows.empty() ? rows : element("table", {}, rows);
}

/// A bar for each GPU, by model and with the slowest first, all on one scale.
Html chart_html(const FleetSummary& summary) {
  struct Bar {
    double rate;
    std::size_t machine;
    const GpuSummary* gpu;
  };
  std::map<std::string_view, std::vector<Bar>> models;
  double fastest = 0;
  for (std::size_t place = 0; place < summary.machines.size(); ++place) {
    for (const GpuSummary& gpu : summary.machines[place].gpus) {
      if (gpu.rates.front() > 0) models[gpu.name].push_back({*gpu.rates.front(), place, &gpu});
      fastest = std::max(fastest, gpu.rates.front().value_or(0));
    }
  }
  Html html;
  for (auto& [model, bars] : models) {
    std::ranges::stable_sort(bars, {}, &Bar::rate);
    const double median = bars.at(bars.size() / 2).rate;
    Html rows;
    for (const Bar& bar : bars) {
      const Message name = say("{}, GPU {}", summary.machines[bar.machine].host, bar.gpu->number);
      const Message rate = say("{} GB/s", decimal(bar.rate, 1));
      const bool is_slow = bar.rate < least_usual_share * median;
      const Html length =
          element("i", {{"style", "width:" + decimal(100 * bar.rate / fastest, 1) + '%'}}, "");
      rows += element(
          "li", {{"data-machine", std::to_string(bar.machine)}, {"class", is_slow ? "slow" : ""}},
          element("span", {}, as_html(name)) + element("span", {}, length) +
              element("span", {}, as_html(bar.gpu->is_busy ? say("{}, busy", rate) : rate)));
    }
    html += element(
        "figure", {},
        element("figcaption", {}, as_html(say("{}: median {} GB/s", model, decimal(median, 1)))) +
            element("ol", {}, rows));
  }
  return html.empty()
             ? element("p", {},
                       as_html(say("No copies were timed. gpuready fleet check times them.")))
             : html;
}

}  // namespace

std::string page_text(const FleetSummary& summary) {
  const Html headline = as_html(headline_of(summary));
  const Html head =
      "<meta charset=\"utf-8\">\n<meta name=\"viewport\" content=\"width=device-width\">\n"
      "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; "
      "style-src 'unsafe-inline'; script-src 'unsafe-inline'\">\n" +
      element("title", {}, headline) + element("style", {}, Html(resource("fleet.css")));
  const Html body =
      element("h1", {}, headline) +
      element("p", {{"id", "time"}},
              as_html(say("Summed up by gpuready at {}.", utc_text(summary.time)))) +
      section_of("causes", say("Causes"), groups_html(summary)) +
      section_of("machines", say("Machines"), filter_html(summary) + grid_html(summary)) +
      section_of("chart", say("Copies to each GPU"), chart_html(summary)) +
      section_of("differences", say("Unlike their peers"), differences_html(summary)) +
      element("script", {}, Html(resource("fleet.js")));
  return std::string(page_start) + element("html",
                                           {{"lang", std::string(tag_of(current_language()))}},
                                           element("head", {}, head) + element("body", {}, body));
}

}  // namespace gpuready::ui
