// Lets Python call the library. Each result is written as a .npy file.
//
//   probe npy IN OUT | image|colour IN OUT | fixed_point|deflation SAMPLES OUT START ITERATIONS
//   probe video IN OUT FACTOR BORDER | animate IN OUT GIF | spectrum FIELD OUT | peaks BANK OUT

#include <iostream>
#include <striate/analysis/spectrum.hpp>
#include <striate/io.hpp>
#include <striate/media.hpp>
#include <striate/striate.hpp>
#include <striate/video.hpp>
#include <string>
#include <vector>

using namespace striate;

namespace {

template <class Solver>
Matrix<double> filters(const std::vector<std::string>& args) {
  const auto start = read_npy<double>(args.at(4));
  const ConstTile<double> rows(start.data(), detail::extent(start, 0), detail::extent(start, 1));
  const Estimator<Linear<double>, NonGaussianity<Tanh>, Solver> ica{
      {.tolerance = 1e-10, .max_iterations = std::stol(args.at(5))}};
  return ica.fit(read_npy<double>(args.at(2)), rows).model.filters();
}

RowMatrix<double> peaks(const NpyArray<double>& bank) {
  const Shape shape(bank.shape().begin() + 1, bank.shape().end());
  RowMatrix<double> found(detail::extent(bank, 0), 3);
  for (Index i = 0; i < found.rows(); ++i) {
    found.row(i) = find_peak({shape, bank.data() + i * volume(shape)}).frequency;
  }
  return found;
}

}  // namespace

int main(int argc, char** argv) try {
  const std::vector<std::string> args(argv, argv + argc);
  const std::string& out = args.at(3);
  if (args[1] == "npy") write_npy(out, read_npy<double>(args[2]));
  if (args[1] == "image") write_npy(out, read_image(args[2]));
  if (args[1] == "colour") write_npy(out, read_colour_image(args[2]));
  if (args[1] == "video") {
    write_npy(out, read_video(args[2], {std::stol(args.at(4)), std::stol(args.at(5))}));
  }
  if (args[1] == "animate") {
    write_animation(args.at(4), read_video(args[2]));
    write_npy(out, read_video(args[4]));
  }
  if (args[1] == "spectrum") write_npy(out, amplitude_spectrum(read_npy<double>(args[2])));
  if (args[1] == "peaks") write_npy(out, peaks(read_npy<double>(args[2])));
  if (args[1] == "fixed_point") write_npy(out, filters<FixedPoint>(args));
  if (args[1] == "deflation") write_npy(out, filters<Deflation>(args));
  return 0;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
