"""Densities and histograms of several columns."""

from parzen.joint.density import JointDensity, joint_density
from parzen.joint.histogram import Histogram2D, histogram2d

__all__ = ["Histogram2D", "JointDensity", "histogram2d", "joint_density"]
