from . import datasets as datasets
from .analysis.compare.compare import compare as compare
from .analysis.compare.result import Comparison as Comparison
from .analysis.diagnostics import plot_bandwidths as plot_bandwidths
from .analysis.diagnostics import plot_cross_validation as plot_cross_validation
from .analysis.groups.densities import densities as densities
from .analysis.groups.result import Groups as Groups
from .data.series import Series as Series
from .data.series import log_returns as log_returns
from .data.series import simple_returns as simple_returns
from .distribution.contract import Distribution as Distribution
from .distribution.timed import Timed as Timed
from .estimate.bandwidth import bandwidth as bandwidth
from .estimate.density import density as density
from .histograms.histogram import histogram as histogram
from .histograms.result import Histogram as Histogram
from .joint.density import JointDensity as JointDensity
from .joint.histogram import Histogram2D as Histogram2D
from .joint.histogram import histogram2d as histogram2d
from .kde.density import Density as Density
from .models.bells import Normal as Normal
from .models.bells import SkewT as SkewT
from .models.bells import StudentT as StudentT
from .models.fitting import fit as fit
from .reading import read as read
from .sample.sketch.sketch import Sketch as Sketch

__version__: str
