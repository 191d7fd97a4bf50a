#![cfg(test)]

mod damage;
mod drawing;
mod files;
mod focus;
mod formats;
mod headers;
mod photos;
mod previews;
mod saved;
mod shared;
mod stars;
mod undersampled;
