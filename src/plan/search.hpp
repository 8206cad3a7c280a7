#pragma once

#include <functional>
#include <optional>

#include "catalog/catalog.hpp"
#include "catalog/gpu_fit.hpp"

namespace gpuready::plan {

/// One question to the catalogue: what is the newest release for this?
struct Query {
  /// Its `os` is `wsl` to ask what would run inside WSL2.
  System system;
  /// No value to ask for the CPU. An unknown capability fits nothing.
  std::optional<Gpu> gpu;
  Driver driver;
  Wishes wishes;
  /// Only releases older than this.
  std::optional<Version> below;
  /// More GPUs that the plan must run on.
  std::vector<Gpu> other_gpus = {};
  /// Otherwise a build from the default index beats a newer one from the framework's own.
  bool takes_any_index = false;
  /// A further condition, if it is set.
  std::function<bool(const Plan&)> accepts = {};

  const Driver& driver_of(const Gpu& one) const { return one.hosts ? one.hosts->driver : driver; }

  /// `gpu`, then the others.
  std::vector<Gpu> gpus() const {
    std::vector<Gpu> all = {*gpu};
    append(all, other_gpus);
    return all;
  }
};

/// Why a release does not fit. A later stage means that it came closer.
struct Obstacle {
  enum class Stage { release, python, route, machine, gpu, driver };

  Stage stage = Stage::release;
  Message message;
};

struct Choice {
  Plan plan;
  /// Set for a GPU plan.
  const catalog::GpuCode* code = nullptr;
  catalog::DriverNeed driver;
};

struct Answer {
  std::optional<Choice> choice;
  /// With a choice, what rules out the next series up, if there is one. Without, what rules out
  /// the release that came closest.
  std::optional<Obstacle> obstacle;
};

Answer search(const catalog::Catalog& catalog, const Query& query);

}  // namespace gpuready::plan
