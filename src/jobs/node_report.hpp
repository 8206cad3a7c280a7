#pragma once

#include "jobs/context.hpp"
#include "jobs/examine.hpp"
#include "model/report.hpp"

namespace gpuready::jobs {

/// How much of `verify` goes into a report.
enum class ProofDepth { none, native, full };
constexpr auto names_of(ProofDepth /*tag*/) { return words("none", "native", "full"); }

struct NamedReportRequest {
  PythonRequest python;
  /// Otherwise it is about the driver and the GPUs alone.
  bool has_python = true;
  ProofDepth proof = ProofDepth::none;
};

/// This machine's report for a summary of many, with its name. An environment that is not here is a
/// finding, and no error.
Result<Report> make_named_report(const NamedReportRequest& request, const Context& context);

}  // namespace gpuready::jobs
