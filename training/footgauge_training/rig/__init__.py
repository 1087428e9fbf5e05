"""From a multi-camera recording of a walk to partial and complete clouds."""
