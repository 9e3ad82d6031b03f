mod cache;
mod islands;
mod jobs;
