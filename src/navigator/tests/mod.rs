mod cache;
mod islands;
mod jobs;
mod landmarks;
