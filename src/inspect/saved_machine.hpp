#pragma once

#include "model/report.hpp"

namespace gpuready::inspect {

/// A report or the output of `plan --json`, even if that has been pasted into other text, in a
/// fence or as a quotation.
Result<Report> report_in(std::string_view bytes);

struct ReportFiles {
  Strings files;
  /// What else their folders hold.
  Strings passed_over;
};
/// Each place is a file, or a folder whose .json, .md and .txt files are reports. There is at
/// least one.
Result<ReportFiles> find_reports(const Strings& places);

/// For a report that has no host's name: "pc-07" of "reports/pc-07.json".
std::string host_by_file(const std::string& file);

}  // namespace gpuready::inspect
