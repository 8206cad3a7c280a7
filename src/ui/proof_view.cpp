#include "ui/proof_view.hpp"

namespace gpuready::ui {
namespace {

Message verdict_of(const Proof& proof) {
  if (proof.tensorflow.empty()) return say("TensorFlow cannot be imported.");
  if (proof.verdict == Verdict::gpu)
    return say("TensorFlow {} trains on the GPU.", proof.tensorflow);
  if (proof.verdict != Verdict::cpu_only)
    return say("TensorFlow {} failed to compute.", proof.tensorflow);
  if (proof.passed()) return say("TensorFlow {} trains on the CPU.", proof.tensorflow);
  return say("TensorFlow {} does not use the GPU: it trains on the CPU only.", proof.tensorflow);
}

}  // namespace

void show_proof(const Console& console, const Proof& proof) {
  console.headline(verdict_of(proof));
  console.blank();
  for (const Step& step : proof.steps) {
    const Mark mark = step.status == StepStatus::pass   ? Mark::pass
                      : step.status == StepStatus::fail ? Mark::fail
                                                        : Mark::skip;
    console.row(mark, to_message(name_of(step.id)), step.detail);
  }
  for (const Finding& finding : proof.findings) {
    if (finding.evidence.empty()) continue;
    console.blank();
    console.paragraph(say("Before the {} step failed, Python printed:", finding.subject));
    console.verbatim(join(finding.evidence, "\n"), 4);
  }
}

}  // namespace gpuready::ui
