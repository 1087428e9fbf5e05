"""What is known of each depth camera."""

from typing import Literal

from footgauge.capture.scan import Sensor

Device = Literal[
    "arkit_lidar",
    "truedepth",
    "android_tof",
    "arcore",
    "azure_kinect",
    "realsense_d400",
    "realsense_d405",
    "realsense_l515",
    "structure_core",
]

_SENSORS = {
    sensor.name: sensor
    for sensor in (
        Sensor(),
        Sensor("arkit_lidar", blur_px=1.0),  # Upsampled from a few hundred laser spots.
        # ZEISS's recalibration moved three devices' focal lengths by -0.4%, +1.2% and -6.2% (arXiv 2201.10865), and
        # Standard Cyborg corrects by 1.9%. Intervals cover the small ones; the outlier needs `focal_correction`.
        Sensor("truedepth", scale_sd=0.015),
        Sensor("android_tof"),
        Sensor("arcore", blur_px=1.5, scale_sd=0.02),  # Assumed: its scale comes from the phone's estimated motion.
        Sensor("azure_kinect"),
        Sensor("realsense_d400", blur_px=0.3),
        Sensor("realsense_d405", blur_px=0.3, scale_sd=0.01),  # Rated within 2% at 0.5 m.
        Sensor("realsense_l515"),
        Sensor("structure_core", blur_px=0.3),
    )
}
_FINE_STEPS_M: dict[str | None, float] = {"realsense_d405": 0.0001, "realsense_l515": 0.00025}


def sensor_for(device: str | None) -> Sensor:
    """Return a preset's noise model; None stands for an unknown camera."""
    return _SENSORS[device]


def integer_unit(device: str | None) -> str | float:
    """Return the unit of a device's integer images."""
    return _FINE_STEPS_M.get(device, "mm")


def has_fixed_unit(device: str | None) -> bool:
    """Tell whether integers from this device can only be millimetres. A RealSense's step is a setting."""
    return device is not None and not device.startswith("realsense")
