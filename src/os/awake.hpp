#pragma once

namespace gpuready::os {

/// While it lives, an idle Windows does not go to sleep, which would cut every download. The screen
/// may still turn off. On Linux it does nothing.
class StayAwake {
 public:
  StayAwake() { set(true); }
  StayAwake(const StayAwake&) = delete;
  StayAwake& operator=(const StayAwake&) = delete;
  ~StayAwake() { set(false); }

 private:
  static void set(bool awake);
};

}  // namespace gpuready::os
