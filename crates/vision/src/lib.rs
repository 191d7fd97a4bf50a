//! Frames: FITS, stars, HFR, previews and the focus curve.
