#include "cli/summary_output.hpp"

#include "os/files.hpp"

#include "ui/fleet_metrics.hpp"
#include "ui/fleet_page.hpp"
#include "ui/fleet_view.hpp"
#include "ui/safe_text.hpp"

namespace gpuready::cli {
namespace {

struct SummaryFormat {
  std::string_view ending;
  /// Near the start of every file of this format that gpuready has written.
  std::string_view mark;
  std::string (*text)(const FleetSummary&);
};

std::string summary_json_text(const FleetSummary& summary) {
  Value json = summary_document();
  add_to_json(summary, json);
  return ui::safe_json(json);
}

Result<SummaryFormat> format_of_file(const std::string& file) {
  for (const SummaryFormat& format :
       {SummaryFormat{".html", ui::page_start, ui::page_text},
        SummaryFormat{".htm", ui::page_start, ui::page_text},
        SummaryFormat{".json", summary_mark, summary_json_text},
        SummaryFormat{".prom", ui::metrics_start, ui::metrics_text}}) {
    if (lower(file).ends_with(format.ending)) return format;
  }
  return bad_input(say("{} must end in .html, .json or .prom.", file));
}

}  // namespace

Parameter summary_file_parameter() {
  return {"-o,--output",
          "FILE",
          say("Also write the summary of the machines, as .html, .json or .prom"),
          {},
          true};
}

Result<> check_summary_files(const Options& options) {
  for (const std::string& file : options.words("--output")) {
    TRY_SET(const SummaryFormat format, format_of_file(file));
    const std::string path = os::real_path(os::absolute_path(file));
    const std::string start = os::start_of_file(path, 200);
    if (os::is_folder(path)) return bad_input(say("{} is a folder, not a file.", file));
    if (os::is_device(path) || os::is_denied(path) ||
        (!start.empty() && !contains(start, format.mark))) {
      return bad_input(say("{} exists, and is not as gpuready wrote it.", file),
                       say("Nothing was changed. Give another file with -o."));
    }
    const std::string folder = os::nearest_existing(os::parent_path(path));
    if (!os::is_folder(folder) || !os::is_writable(folder))
      return bad_input(say("You may not write to {}.", folder));
  }
  return {};
}

Result<> write_summary_files(const Context& context, const Options& options,
                             const FleetSummary& summary) {
  TRY(check_summary_files(options));
  if (options.has("--output") && !context.as_json) context.out.blank();
  for (const std::string& file : options.words("--output")) {
    TRY_SET(const SummaryFormat format, format_of_file(file));
    // Renamed into place, since Prometheus or a web server may read it at any moment.
    const std::string path = os::real_path(os::absolute_path(file));
    TRY(os::write_file(path, format.text(summary), os::Access::as_before));
    if (!context.as_json) context.out.paragraph(say("Wrote {}.", file));
  }
  return {};
}

Result<ExitCode> finish_with_summary(Context& context, const Options& options,
                                     const FleetSummary& summary) {
  if (context.as_json) {
    add_to_json(summary, context.json);
  } else {
    ui::show_summary(context.out, summary, options.has("--verbose"));
  }
  TRY(write_summary_files(context, options, summary));
  return summary.passed() ? ExitCode::done : ExitCode::problem;
}

}  // namespace gpuready::cli
