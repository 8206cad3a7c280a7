#include "os/awake.hpp"

namespace gpuready::os {

void StayAwake::set(bool /*awake*/) {}

}  // namespace gpuready::os
