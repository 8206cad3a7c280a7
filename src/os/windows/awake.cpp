#include "os/awake.hpp"

#include "os/windows/win32.hpp"

namespace gpuready::os {

void StayAwake::set(bool awake) {
  SetThreadExecutionState(ES_CONTINUOUS | (awake ? ES_SYSTEM_REQUIRED : 0));
}

}  // namespace gpuready::os
