#include "prove/prove.hpp"

#include "prove/framework_proof.hpp"
#include "prove/judge.hpp"
#include "prove/ladder.hpp"

namespace gpuready::prove {
namespace {

Ladder ladder_for_directml() {
  Ladder ladder;
  for (const StepId rung : steps_between(StepId::driver, StepId::cudnn)) {
    ladder.steps.push_back(
        {rung, StepStatus::skip, Device::gpu, 0, std::nullopt, say("DirectML does not use CUDA")});
  }
  return ladder;
}

void put_errors_first(std::vector<Finding>& findings) {
  std::ranges::stable_sort(findings, {}, &Finding::severity);
}

}  // namespace

Result<Proof> prove(const Request& request, Progress& progress) {
  Patience patience(request, progress);
  TRY_SET(Ladder ladder,
          request.directml ? ladder_for_directml() : climb(request, false, patience, progress));
  Proof proof = judge({}, steps_of(request.framework), request.expect, request.framework);
  if (!ladder.driver_died) {
    TRY_SET(proof, prove_framework(request, ladder.gpus, patience, progress));
  }
  if (has_error(ladder.findings)) {
    // What fails on a broken GPU follows from that. An import does not.
    std::erase_if(proof.findings,
                  [](const Finding& one) { return one.subject != name_of(StepId::import); });
    if (proof.verdict == Verdict::gpu) proof.verdict = Verdict::broken;
  }
  proof.steps.insert(proof.steps.begin(), ladder.steps.begin(), ladder.steps.end());
  proof.findings.insert(proof.findings.begin(), ladder.findings.begin(), ladder.findings.end());
  put_errors_first(proof.findings);
  return proof;
}

Result<Proof> prove_natively(const Request& request, Progress& progress) {
  Patience patience(request, progress);
  TRY_SET(Ladder ladder, climb(request, true, patience, progress));
  Proof proof;
  proof.steps = std::move(ladder.steps);
  proof.findings = std::move(ladder.findings);
  put_errors_first(proof.findings);
  const bool has_gpu = proof.steps.front().status == StepStatus::pass;
  proof.verdict = !proof.passed() ? Verdict::broken : has_gpu ? Verdict::gpu : Verdict::cpu_only;
  return proof;
}

}  // namespace gpuready::prove
