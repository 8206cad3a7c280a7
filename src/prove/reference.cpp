#include "prove/reference.hpp"

#include <algorithm>
#include <array>
#include <cmath>

namespace gpuready::prove {
namespace {

// The same shapes, patterns and rate as in probe_kit.py.
constexpr std::size_t images = 2;
constexpr std::size_t image_side = 8;
constexpr std::size_t channels = 3;
constexpr std::size_t kernel_side = 3;
constexpr std::size_t filters = 4;
constexpr double learning_rate = 0.1;

constexpr std::size_t output_side = image_side - kernel_side + 1;
constexpr std::size_t patches = images * output_side * output_side;
constexpr std::size_t patch_size = kernel_side * kernel_side * channels;
using Kernel = std::array<double, patch_size * filters>;

double pattern(std::size_t index, std::size_t period) {
  return static_cast<double>(index % period) / static_cast<double>(period) - 0.25;
}

double pixel(std::size_t patch, std::size_t offset) {
  const std::size_t image = patch / (output_side * output_side);
  const std::size_t row = patch / output_side % output_side + offset / (kernel_side * channels);
  const std::size_t column = patch % output_side + offset / channels % kernel_side;
  return pattern(((image * image_side + row) * image_side + column) * channels + offset % channels,
                 7);
}

/// Gives the mean squared output, and takes one step of gradient descent on it.
double train(Kernel& kernel) {
  constexpr double outputs = patches * filters;
  const Kernel before = kernel;
  double loss = 0;
  for (std::size_t patch = 0; patch < patches; ++patch) {
    for (std::size_t filter = 0; filter < filters; ++filter) {
      double output = 0;
      for (std::size_t i = 0; i < patch_size; ++i)
        output += pixel(patch, i) * before.at(i * filters + filter);
      loss += output * output / outputs;
      for (std::size_t i = 0; i < patch_size; ++i) {
        kernel.at(i * filters + filter) -= learning_rate * 2 * output * pixel(patch, i) / outputs;
      }
    }
  }
  return loss;
}

// The LSTM of probe_kit.py. It has no bias, and a gate's weights all start equal, so that the
// result does not depend on how a framework lays them out.
constexpr std::size_t sequences = 2;
constexpr std::size_t moments = 5;
constexpr std::size_t features = 3;
constexpr double units = 4;
/// For the input, forget, cell and output gates.
using Gates = std::array<double, 4>;
constexpr Gates input_weights = {1.5, 1.0, 2.0, 0.5};
constexpr Gates state_weights = {0.1, 0.2, -0.3, 0.4};
using LstmKernel = std::array<Gates, features>;

/// The mean squared distance of the last output from 1. All units are alike, so one stands for all.
double lstm_loss(const LstmKernel& kernel) {
  const auto sigmoid = [](double x) { return 1 / (1 + std::exp(-x)); };
  double loss = 0;
  for (std::size_t sequence = 0; sequence < sequences; ++sequence) {
    double cell = 0;
    double output = 0;
    for (std::size_t moment = 0; moment < moments; ++moment) {
      Gates sum{};
      for (std::size_t gate = 0; gate < sum.size(); ++gate) {
        sum.at(gate) = units * output * state_weights.at(gate);
        for (std::size_t i = 0; i < features; ++i)
          sum.at(gate) +=
              pattern((sequence * moments + moment) * features + i, 7) * kernel.at(i).at(gate);
      }
      cell = sigmoid(sum[1]) * cell + sigmoid(sum[0]) * std::tanh(sum[2]);
      output = sigmoid(sum[3]) * std::tanh(cell);
    }
    loss += (output - 1) * (output - 1) / sequences;
  }
  return loss;
}

/// The loss before and after one step of gradient descent on the input weights.
std::vector<double> train_lstm() {
  constexpr double rate = 10;
  constexpr double nudge = 1e-7;
  const LstmKernel start = {input_weights, input_weights, input_weights};
  LstmKernel trained = start;
  for (std::size_t i = 0; i < features; ++i) {
    for (std::size_t gate = 0; gate < input_weights.size(); ++gate) {
      LstmKernel nudged = start;
      nudged.at(i).at(gate) += nudge;
      // The nudge moves that weight of every unit, and each unit has its share of the slope.
      trained.at(i).at(gate) -= rate * (lstm_loss(nudged) - lstm_loss(start)) / nudge / units;
    }
  }
  return {lstm_loss(start), lstm_loss(trained)};
}

}  // namespace

Reference reference_for(StepId step, std::size_t replicas) {
  if (step == StepId::save_load) return {{1.5 * 7 + 3.5}, 1e-3};
  if (step == StepId::recurrent) return {train_lstm(), 0.01};
  if (step == StepId::all_reduce) {
    // The GPUs hold 1, 2, 3 and so on. One alone proves nothing.
    const std::size_t count = std::clamp<std::size_t>(replicas, 2, 1024);
    return {std::vector(count, static_cast<double>(count * (count + 1)) / 2), 1e-6};
  }
  if (step == StepId::matmul) return {{22, 28, 49, 64}, 1e-4};
  // 1000 epochs end between 14.03 and 14.07, depending on the random start.
  if (step == StepId::house_price) return {{1.5 * 7 + 3.5}, 0.01};
  if (step == StepId::xla) {
    double sum = 0;
    for (int x = 1; x <= 6; ++x) sum += std::sin(x) * std::pow(x, 1.5);
    return {{sum}, 1e-3};
  }
  Kernel kernel{};
  for (std::size_t i = 0; i < kernel.size(); ++i) kernel.at(i) = pattern(i, 5);
  const double before = train(kernel);
  // From Ampere on, convolutions round their inputs to ten bits (TensorFloat-32).
  return {{before, train(kernel)}, 0.01};
}

}  // namespace gpuready::prove
