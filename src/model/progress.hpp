#pragma once

#include <optional>
#include <string_view>

#include "base/message.hpp"

namespace gpuready {

/// How long work tells the user that it is alive. By itself it shows nothing.
class Progress {
 public:
  Progress() = default;
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;
  virtual ~Progress() = default;

  virtual void begin(const Message& /*task*/) {}
  /// A line that a child process printed.
  virtual void line(std::string_view /*text*/) {}
  /// Called several times a second, with the share of the task that is done if that is known.
  virtual void tick(std::optional<double> /*share*/) {}
  virtual void note(const Message& /*text*/) {}
  virtual void end(bool /*succeeded*/) {}
};

}  // namespace gpuready
