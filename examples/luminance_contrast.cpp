// Local contrast has a spatial structure like that of the image itself. At one site it is nearly
// independent of luminance, but the luminances round the site give it away (Lindgren 2008, §5.1).

#include <striate/statistics.hpp>
#include <string>
#include <vector>

#include "support/curves.hpp"
#include "support/fields.hpp"
#include "support/scenes.hpp"

using namespace striate;
using namespace example;

namespace {

/// What one set of images says about sites: each image on its own, and predictions of held-out
/// ones.
struct Relations {
  const LocalContrast& window;
  Table pointwise{"pointwise",
                  "The correlation of luminance with contrast at one site, within each image.",
                  {"", "mean", "deviation", "of logarithms", "their deviation"},
                  {}};
  Table spatial{"prediction",
                "R² of log contrast in held-out images: from the site's log luminance, from two "
                "triplets, and from nine luminances a radius apart, or two radii.",
                {"", "one site", "triplets", "nine sites", "not overlapping", "shuffled"},
                {}};
  std::vector<Series> spreads{};

  void add(const std::string& name, const auto& training, const auto& held_out,
           std::uint64_t seed) {
    const auto table = [&](const SiteOptions& options) {
      return [this, options](const Picture& image) {
        return covariation(sites(image, window, options));
      };
    };
    Column plain;
    Column logs;
    for (const auto& part :
         {measure_each(training, table({})), measure_each(held_out, table({}))}) {
      for (const Covariation& image : part) {
        plain.push_back(image.correlation(Site::luminance, Site::contrast));
        logs.push_back(image.correlation(Site::log_luminance, Site::log_contrast));
      }
    }
    const auto a = mean_and_deviation(plain);
    const auto b = mean_and_deviation(logs);
    pointwise.rows.push_back({name, {a[0], a[1], b[0], b[1]}});
    spreads.push_back({name, "points pointtype 7 pointsize 0.8", plain, logs});

    const auto explained = [&](const SiteOptions& options, const std::vector<Index>& from) -> Cell {
      const Covariation known = sum_over(training, table(options));
      if (known.count < 10 * Site::columns) return {};
      return {
          sum_over(held_out, table(options)).explained(known.predict(Site::log_contrast, from))};
    };
    const auto nine = Site::neighbourhood();
    spatial.rows.push_back(
        {name,
         {explained({}, {Site::log_luminance}),
          explained({}, {Site::triplet_across, Site::triplet_down}), explained({}, nine),
          explained({.spacing = 2 * window.radius()}, nine), explained({.shuffle = seed}, nine)}});
  }
};

/// Luminance against contrast at the sites of some images.
void add_sites(Results& results, const auto& images, const LocalContrast& window) {
  const Bins bins{-3, 3, 31};
  const auto given = [&](const char* title, const char* label, Index column) {
    const auto counts = sum_over(images, [&](const Picture& image) {
      const Matrix<float> table = sites(image, window);
      if (table.rows() == 0) return JointHistogram(bins, bins);
      return joint_histogram(table.col(column), table.col(Site::log_contrast), bins, bins);
    });
    return Shading{title, label, "log contrast", bins, bins, counts.conditional()};
  };
  add_shadings(results, "sites",
               "Contrast given luminances, all about their means in each image. Each column has "
               "its own scale.",
               {given("one site", "log luminance", Site::log_luminance),
                given("a triplet", "log difference of the flanks", Site::triplet_across),
                given("nine sites", "log spread of luminances", Site::spread)});
}

/// ICA of both maps. A unit that keeps them apart has all its energy in one.
void add_joint_ica(Results& results, const Command& command, const auto& light,
                   const LocalContrast& window) {
  constexpr Index side = 8;
  const auto ica = command.complete<SignalIca>();
  Plot shares{{"share of the energy in luminance", 0, 1.001}, {"share of units", 0, NAN}, {}};
  std::vector<Statistic> mixed;
  for (const bool unrelated : {false, true}) {
    const Matrix<float> basis =
        ica.fit(luminance_contrast_patches(light, window, {.size = side, .seed = command.seed},
                                           unrelated))
            .model.basis();
    auto pictures = detail::make_tensor<float>(basis.cols(), Index{2}, side, side);
    Column luminance;
    for (Index unit = 0; unit < basis.cols(); ++unit) {
      const auto both = Matrix<float>::Map(&basis(0, unit), 2, side * side);
      RowMatrix<float>::Map(&pictures(unit, 0, 0, 0), 2, side * side) = both;
      luminance.emplace_back(both.row(0).squaredNorm() / both.squaredNorm());
    }
    shares.all.push_back(
        histogram(unrelated ? "contrast from elsewhere" : "images", luminance, shares.x, 10));
    mixed.push_back(share(luminance, [](double x) { return x > 0.1 && x < 0.9; }));
    if (unrelated) continue;
    write_image(results.figure("joint_basis.png",
                               "Independent components of the two together: luminance on the left "
                               "of each, contrast on the right."),
                mosaic(pictures, {.zoom = 5}));
    write_npy(results.file("joint_basis.npy"), pictures);
    auto halves = detail::make_tensor<float>(2 * basis.cols(), side, side);
    std::ranges::copy(pictures, halves.data());
    const auto measured = measure_bank(halves);
    const auto gap = [&](bool paired) {
      return median(
          Gaps(measured, [&](Index i, Index j) { return (i / 2 == j / 2) == paired; }).orientation);
    };
    results.add(Claim{"a unit's two halves share their orientation", "Lindgren 2008",
                      "median difference in degrees", gap(true), below_control(0.5),
                      "between other halves", gap(false)});
  }
  add_plots(results, "joint_shares", "How those basis functions divide their energy.", {shares});
  results.add(Claim{"ICA joins luminance and contrast", "Lindgren 2008",
                    "share of units with a tenth of their energy in each", mixed[0],
                    above_control(2), "with contrast from elsewhere", mixed[1]});
}

}  // namespace

int main(int argc, char** argv) {
  Command command("luminance_contrast", "Relates local luminance to local contrast.");
  std::vector<std::string> inputs;
  PatchOptions drawing;
  Preprocessing asked;
  Index radius = 8;
  double offset = 1;
  command.add_option("images", inputs,
                     "Image files or folders, in linear light [built-in dead-leaves scenes]");
  command.add_option("--radius", radius, "Of the window, in pixels")->capture_default_str();
  command.add_option("--offset", offset, "Added to the rectified contrast, in deviations")
      ->capture_default_str();
  command.add_option("--patch", drawing.size, "Side of a patch of log contrast")
      ->capture_default_str();
  command.add_option("--samples", drawing.count, "Such patches to draw")->capture_default_str();
  reads_stills(command, asked);
  command.remove_option(command.get_option("--normalise-contrast"));
  command.learns(1e-3, "a quarter of a patch's pixels");

  return command.run(argc, argv, [&] {
    Results results(command.out, "Local luminance and contrast");
    const std::uint64_t seed = drawing.seed = command.seed;
    const LocalContrast window(radius);
    const Scenes all(inputs, {.seed = seed});
    const Preprocessing steps = all.describe(asked, results);
    Preprocessing untransformed = steps;
    untransformed.intensity = Intensity::linear;
    const Scenes scenes =
        all.those(measure_each(prepared(all, untransformed),
                               [&](const Picture& x) { return sites(x, window).rows() >= 2; }));
    detail::require(
        scenes.size() >= 2,
        "this needs 2 images, to hold one out, that are not flat or too small for the radius");
    if (scenes.size() < all.size()) {
      results.note(detail::text("images too flat or small to use: ", all.size() - scenes.size()));
    }
    const auto images = prepared(scenes, steps);
    const auto light = prepared(scenes, untransformed);
    results.report.update({{"seed", seed}, {"radius", radius}, {"offset", offset}});

    Command::show("sites");
    Relations relations{window};
    relations.add("images", prepared(scenes.part(false), untransformed),
                  prepared(scenes.part(true), untransformed), seed);
    const auto control = [&](const std::string& name,
                             const std::function<Picture(std::uint64_t)>& make) {
      std::array<std::vector<Picture>, 2> parts;
      for (std::size_t i = 0; i < 10; ++i) {
        parts[is_held_out(i, 10) ? 1 : 0].push_back(make(Random(seed, i).bits()));
      }
      relations.add(name, parts[0], parts[1], seed);
    };
    const Index side = std::max<Index>(384, 16 * radius);
    control("dead leaves",
            [&](std::uint64_t s) { return dead_leaves({.count = 1, .size = side, .seed = s})[0]; });
    for (const double exponent : {2, 0}) {
      control(exponent == 0 ? "white noise" : "1/f² noise", [&](std::uint64_t s) -> Picture {
        return xt::maximum(1 + 0.3F * power_law_noise({side, side, exponent, s}), 0.0F);
      });
    }
    const LocalMaps maps = window(light[0]);
    const auto shown = [](const Picture& x) { return middle(x, 440); };
    write_image(
        results.figure("maps.png",
                       "The logarithms of the first image's local luminance and local contrast."),
        gallery<Picture>({shown(logarithm(maps.luminance)), shown(logarithm(maps.contrast))}));
    add_sites(results, light, window);
    add_plots(
        results, "pointwise", "The correlation at one site, with a point for each image.",
        {{{"luminance with contrast", -1, 1}, {"their logarithms", -1, 1}, relations.spreads}});
    results.add(relations.pointwise);
    results.add(relations.spatial);
    const auto& r2 = relations.spatial.rows[0].cells;
    const Index held_out = std::ssize(scenes.part(true));
    const auto left = [&](const Cell& one) {
      return Statistic{one.value ? std::optional(1 - *one.value) : std::nullopt, held_out};
    };
    results.add(Claim{"contrast is predictable from neighbouring luminances", "Lindgren 2008",
                      "share of its variance that nine sites leave", left(r2[2]),
                      below_control(0.75), "that one leaves", left(r2[0])});

    Command::show("log contrast");
    const auto contrasts =
        transformed(images, [&](const Picture& image) { return log_contrast(image, offset); });
    write_image(
        results.figure(
            "log_contrast.png",
            "The first image, and the logarithm of its rectified centre-surround response."),
        gallery<Picture>({shown(images[0]), shown(contrasts[0])}));
    const PolarSpectrum spectrum = polar_spectrum(contrasts);
    results.report["log_contrast_exponent"] =
        json_of(exponent_of(spectrum.fit({1.0 / 256, 1.0 / 16})));
    add_plots(results, "spectrum", "Rectifying a whitened image brings its correlations back.",
              {{spatial_frequency,
                logarithmic("power"),
                {series("images", polar_spectrum(images).radial()),
                 series("log contrast", spectrum.radial())}}});
    const auto fit =
        command.estimator<ImageIca>({}, std::max<Index>(drawing.size * drawing.size / 4, 1))
            .fit(patches(contrasts, drawing));
    add_fields(results, fit.model, "Independent components of log contrast: basis functions.");
    results.add(fit);

    add_joint_ica(results, command, light, window);
    results.publish();
  });
}
